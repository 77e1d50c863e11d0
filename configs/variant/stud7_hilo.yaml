# Seven-card stud, split with an eight-or-better low.
name: stud7_hilo
seats: [2, 8]
rankings: [high, eight_or_better]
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
