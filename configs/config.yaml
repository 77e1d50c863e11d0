# What `tournament run` does when nothing else is asked for: the default bots play hold'em.
# The keys are in config/schema.py.
defaults:
  - poker_tournament_schema
  - limit: null
  - format: round_robin
  - cluster: local
  - _self_

hands: 100_000
