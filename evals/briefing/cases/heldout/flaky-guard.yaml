findings:
  - severity: medium
    title: The checkout test passes when the cart is empty
    body: A broken checkout would still ship.
  - severity: medium
    title: Stock can go below zero
    body: Two buyers can both get the last item.
  - severity: low
    title: A debug banner shows on the print view
    body: It appears on packing slips.
