# Seven-card stud for the lowest hand, ace to five.
name: razz
seats: [2, 8]
rankings: [ace_to_five]
odd_chips_by_suit: true
phases:
  - deal_down: 2
  - deal_up: 1
  - bring_in
  - bet: small
  - deal_up: 1
  - bet: small
  - deal_up: 1
  - bet: big
  - deal_up: 1
  - bet: big
  - deal_down: 1
  - bet: big
  - showdown
usual:
  limit: fixed
  bring_in_by: high
