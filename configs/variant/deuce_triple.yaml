# Triple draw for the worst high hand, with aces high.
name: deuce_triple
seats: [2, 6]
rankings: [deuce_to_seven]
always_capped: true
phases:
  - blinds
  - deal_down: 5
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
