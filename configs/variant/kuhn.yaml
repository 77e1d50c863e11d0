# Kuhn poker: a jack, a queen and a king, one card each, and one bet of 1.
name: kuhn
seats: [2, 2]
ranks: [J, Q, K]
suits: [s]
rankings: [high]
always_capped: true
unit: chips
phases:
  - deal_down: 1
  - bet: small
  - showdown
usual:
  limit: fixed
  ante: 1
  small_bet: 1
  max_raises: 0
