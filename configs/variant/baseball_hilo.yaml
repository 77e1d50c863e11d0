# Baseball, split with an eight-or-better low.
name: baseball_hilo
seats: [2, 6]
rankings: [high, eight_or_better]
wild: 9
fatal: 3
bonus: J
always_capped: true
phases:
  - deal_down: 3
  - deal_up: 1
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
