findings:
  - severity: high
    title: Invoices round each line before adding
    body: Totals are a cent out, and the bank rejects the file.
  - severity: medium
    title: Reminders use the server's time zone
    body: Customers abroad are chased a day early.
