# No-limit events of 180 entrants at tables of nine, which pay the best 15%.
variant: holdem
seats: 9
stack: 3000
bots: [tight, loose, caller]
format:
  name: multi_table
  events: 300
  entrants: 180
