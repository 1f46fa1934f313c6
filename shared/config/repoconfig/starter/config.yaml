# Saturday's settings for this repository. Every key is optional, and as written this file changes nothing.
# Saturday reads the committed file, so commit your edits.
# The model, keys and recipients are not set here: they go in $SATURDAY_HOME/settings.yaml and the environment.

# Paths that are not audited, from the repository's root. Vendored and generated files are left out already.
# ignore:
#   - "examples/**"
#   - "**/*.snap"

# Paths that no build may change. CI configuration, migrations, secrets and .saturday/ always are protected.
# protected:
#   - "billing/**"

# Topics to turn off. Built in: correctness, security, performance, tests, dependencies, drift.
# skip: [performance]

# Limits for this repository. They can lower the owner's, never raise them. These are the defaults.
# caps:
#   scout: 10           # dollars for one scout
#   build: 25           # dollars for one build
#   files: 10           # files changed by a build
#   lines: 500          # lines changed by a build
#   research_turns: 60  # tool turns in one conversation of research
#   build_turns: 20     # tool turns in a phase of a build
#   buttons: 7          # findings with buttons in a briefing

# The linter that a build runs. It gets no shell, so put several steps in a script or make target.
# lint: make lint

# How to install what the tests need, and how to run them. Go, pytest, Vitest, Jest, node --test and Cargo are detected.
# {file} stands for one test file. Neither runs until you approve it with "saturday trust".
# setup: make deps
# test: ruby -Itest {file}

# CI checks that must pass before Saturday merges a pull request.
# checks: [test]

# Let low-severity documentation and white-space fixes ship without asking.
# auto_ship:
#   enabled: true
#   per_week: 3
