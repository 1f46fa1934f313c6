# The voice guard's rules. Both texts of every case are model-written and model-labelled: one plain, one mannered.
# For pairs of your own, see ./split. To ship a winner, copy its rules.md here and to shared/check/voice.
kind: command
command: [go, run, ./scorer]
files: [rules.md]
repeats: 1 # the scorer is deterministic
