# How Saturday treats its own repository. See docs/configuration.md.
protected:
  - evals/*/cases/** # a build must not change what it is measured by
