# 50/30/20 from seven entrants, 65/35 from five, and otherwise all to the winner.
shares:
  2: [100]
  5: [65, 35]
  7: [50, 30, 20]
