# Five-card draw with 32 cards, seven to ace; for five players, 36.
name: draw5_7a
seats: [2, 5]
rankings: [high]
lowest_rank: {2: 7, 5: 6}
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
