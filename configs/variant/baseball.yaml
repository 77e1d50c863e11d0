# Stud in which nines are wild, jacks earn a card, and a three is wild down but fatal up.
name: baseball
seats: [2, 6]
rankings: [high]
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
