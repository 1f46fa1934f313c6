findings:
  - severity: high
    title: The nightly backup ignores its exit status
    body: A full disk leaves an empty archive, and nobody is told.
  - severity: low
    title: The backup log is never rotated
    body: It grows without limit.
