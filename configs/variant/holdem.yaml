# Texas hold'em: the best five of two hole cards and a board of five.
name: holdem
seats: [2, 10]
rankings: [high]
phases:
  - blinds
  - deal_down: 2
  - bet: small
  - board: 3
  - bet: small
  - board: 1
  - bet: big
  - board: 1
  - bet: big
  - showdown
usual:
  limit: no_limit
