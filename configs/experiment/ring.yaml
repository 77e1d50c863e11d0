# A six-handed no-limit cash table with a rake, where players come and go.
variant: holdem
small_bet: 10
seats: 6
bots: [tight, loose, equity]
format:
  name: ring
  rake: 0.05
  rake_cap: 30
  no_flop_no_drop: true
  sit_out: 0.01
  leave: 0.002
