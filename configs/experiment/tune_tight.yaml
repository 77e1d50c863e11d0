# A race between a hundred settings of `tight`, against the built-in bots that play to win.
format: race
bots:
  tight: tight
  tuned:
    builtin: tight
    grid:
      value: [0.5, 0.56, 0.62, 0.68, 0.74]
      caution: [0.1, 0.2, 0.3, 0.45, 0.6]
      bet_size: [0.4, 0.7, 1.0, 1.5]
field: [tight, loose]
baseline: tight
hands: 1_000_000
stop: {margin: 2}
