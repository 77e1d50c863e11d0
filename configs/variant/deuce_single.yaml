# Single draw for the worst high hand, with aces high.
name: deuce_single
seats: [2, 7]
rankings: [deuce_to_seven]
always_capped: true
phases:
  - blinds
  - deal_down: 5
  - bet: small
  - draw
  - bet: big
  - showdown
usual:
  limit: no_limit
