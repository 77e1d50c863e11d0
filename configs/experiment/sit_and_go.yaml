# Nine-handed no-limit sit-and-gos that pay 50/30/20.
variant: holdem
stack: 1500
bots: [tight, loose, equity]
format:
  name: sit_and_go
  events: 3000
  schedule: standard
  payouts: one_table
