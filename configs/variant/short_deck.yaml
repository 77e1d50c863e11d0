# Hold'em with 36 cards, antes and a button blind. A flush beats a full house.
name: short_deck
seats: [2, 10]
rankings: [high]
lowest_rank: 6
phases:
  - button_blind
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
  ante: 1
  flush_beats_full_house: true
