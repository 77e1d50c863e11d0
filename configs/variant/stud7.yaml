# Seven-card stud: two down, four up, one down.
name: stud7
seats: [2, 8]
rankings: [high]
odd_chips_by_suit: true
phases:
  - deal_down: 2
  - deal_up: 1
  - bring_in
  - bet: small
  - deal_up: 1
  - bet: open_pair
  - deal_up: 1
  - bet: big
  - deal_up: 1
  - bet: big
  - deal_down: 1
  - bet: big
  - showdown
usual:
  limit: fixed
