# Baseball in which an up seven may pay to move the role of the nines or the threes.
name: chameleon
seats: [2, 6]
rankings: [high]
wild: 9
fatal: 3
bonus: J
swap: 7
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
