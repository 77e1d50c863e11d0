# What `tournament run` plays when nothing else is asked for. The keys are in config/schema.py.
defaults:
  - poker_tournament_schema
  - variant: holdem
  - limit: null
  - format: round_robin
  - cluster: local
  - bots: [folder, caller, raiser, random, tight, loose, equity]
  - _self_

hands: 100_000
