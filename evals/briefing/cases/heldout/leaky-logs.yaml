findings:
  - severity: high
    title: Password resets log the whole link
    body: Anyone who reads the logs can take over an account.
  - severity: medium
    title: Errors show a stack trace to visitors
    body: It gives away file names and queries.
