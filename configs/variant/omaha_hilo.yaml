# Omaha, with each pot split between the best high and the best eight-or-better low.
name: omaha_hilo
seats: [2, 10]
rankings: [high, eight_or_better]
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
  limit: fixed
