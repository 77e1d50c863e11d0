# Leduc hold'em: six cards, one each and one on the board. Bets of 2 and then 4, with one raise.
name: leduc
seats: [2, 2]
ranks: [J, Q, K]
suits: [h, s]
rankings: [high]
always_capped: true
unit: chips
phases:
  - deal_down: 1
  - bet: small
  - board: 1
  - bet: big
  - showdown
usual:
  limit: fixed
  ante: 1
  small_bet: 2
  max_raises: 1
