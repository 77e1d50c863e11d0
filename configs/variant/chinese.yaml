# Thirteen cards set in three rows and scored in points, with no betting.
name: chinese
seats: [2, 4]
rankings: [high]
phases:
  - deal_down: 13
  - arrange
usual:
  seats: 4
