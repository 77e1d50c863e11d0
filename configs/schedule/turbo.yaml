# From 10/20, doubling each level, with antes from the third.
levels:
  - [10, 20]
  - [20, 40]
  - [40, 80, 10]
