# How the built-in bot `solver` was made: tournament solve configs/solver/config.yaml out=DIR
variant: holdem
limit: no_limit
blinds: [1, 2]
stack: 200
seed: 1
iterations: 30_000_000
bet_sizes: [0.33, 0.75, 2]
raise_sizes: [0.4, 1, 2.5]
reraise_sizes: [1]
sized_bets: 4
limp: true
bins: [24, 16, 20]
textures: false
