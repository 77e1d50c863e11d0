# Five-card stud: one down and four up.
name: stud5
seats: [2, 9]
rankings: [high]
odd_chips_by_suit: true
phases:
  - deal_down: 1
  - deal_up: 1
  - bring_in
  - bet: small
  - deal_up: 1
  - bet: small
  - deal_up: 1
  - bet: big
  - deal_up: 1
  - bet: big
  - showdown
usual:
  limit: fixed
