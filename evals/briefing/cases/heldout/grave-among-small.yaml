findings:
  - severity: urgent
    title: A failed backup deletes the older ones
    body: The script prunes even when the dump failed.
  - severity: low
    title: An unused package slows installs
    body: Nothing imports it.
  - severity: low
    title: A test sleeps instead of waiting
    body: It fails on a busy machine.
