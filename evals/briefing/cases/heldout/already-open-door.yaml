findings:
  - severity: high
    title: The admin page needs no login
    body: Anyone who knows the address can change prices.
