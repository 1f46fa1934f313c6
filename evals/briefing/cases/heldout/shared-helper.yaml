findings:
  - severity: high
    title: The retry helper repeats payments
    body: A slow reply from the bank charges a card again.
  - severity: medium
    title: The retry helper repeats emails
    body: Receipts arrive more than once.
  - severity: low
    title: The retry helper never backs off
    body: An outage is met with a flood of calls.
