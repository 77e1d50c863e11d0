# Triple draw for four low cards that differ in both rank and suit.
name: badugi
seats: [2, 8]
rankings: [badugi]
always_capped: true
phases:
  - blinds
  - deal_down: 4
  - bet: small
  - draw
  - bet: small
  - draw
  - bet: big
  - draw
  - bet: big
  - showdown
usual:
  limit: fixed
