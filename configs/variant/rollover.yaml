# Seven cards unseen, each player turning them until they take the lead.
name: rollover
seats: [2, 7]
rankings: [high]
always_capped: true
phases:
  - roll_over: 7
usual:
  limit: fixed
