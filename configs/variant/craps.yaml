# Seven cards, of which a die says how many each player passes on.
name: craps
seats: [2, 7]
rankings: [high]
always_capped: true
phases:
  - deal_down: 7
  - dice_pass
  - discard_to: 5
  - deal_to: 5
  - bet: big
  - showdown
usual:
  limit: fixed
