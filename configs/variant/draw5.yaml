# Five-card draw.
name: draw5
seats: [2, 5]
rankings: [high]
always_capped: true
phases:
  - blinds
  - deal_down: 5
  - bet: small
  - draw
  - bet: big
  - showdown
usual:
  limit: fixed
