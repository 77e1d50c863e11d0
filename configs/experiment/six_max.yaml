# The three strength-driven bots at a six-handed no-limit table.
variant: holdem
seats: 6
bots: [tight, loose, equity]
