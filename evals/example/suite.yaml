# A worked example that needs no model and no network:
#   saturday optimize evals/example --proposer prune
kind: command
command: [go, run, ./scorer]
files: [rules.md]
repeats: 1 # the scorer is deterministic
