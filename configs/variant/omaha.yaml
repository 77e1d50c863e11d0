# Four hole cards, of which exactly two play with three of the board.
name: omaha
seats: [2, 10]
rankings: [high]
two_and_three: true
phases:
  - blinds
  - deal_down: 4
  - bet: small
  - board: 3
  - bet: small
  - board: 1
  - bet: big
  - board: 1
  - bet: big
  - showdown
usual:
  limit: pot
