defaults:
  - _self_
  - override hydra/sweeper: optuna

format: gauntlet
bots:
  tuned: {builtin: tight, play: 0.2, aggression: 0.75, caution: 0.25, bluff: 0.1}
field: [tight, loose]
hands: 20_000
seed: 1  # Every trial gets the same deals, so luck moves them all alike.
cluster: inline
record: none
report: false
progress: false

hydra:
  sweeper:
    direction: maximize
    n_trials: 40
    n_jobs: 1
    sampler: {seed: 1}
    params:
      bots.tuned.play: interval(0.05, 0.9)
      bots.tuned.aggression: interval(0.0, 1.0)
      bots.tuned.caution: interval(0.0, 0.8)
      bots.tuned.bluff: interval(0.0, 0.5)
