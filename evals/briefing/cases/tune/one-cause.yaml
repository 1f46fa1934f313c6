findings:
  - severity: high
    title: Reminders go out an hour late in summer
    body: The scheduler stores a fixed offset instead of a time zone.
  - severity: medium
    title: Daily totals count one hour twice in autumn
    body: The report uses the same fixed offset.
