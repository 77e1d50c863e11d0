# To repeat this run: tournament run THIS_FILE
limit: no_limit
seats: 3
stack: [60, 200, 200]
blinds: [1, 2]
ante: 1
ante_by: all
heads_up_cap: false
check_raise: true
show_all: false
hands: 48
seed: 1
duplicate: true
match_length: 4
max_block: 85
luck: false
record: sample
revisions:
  equity: 1
  random: 1
  tight: 1
  equity_sampler: 1
defaulted:
  limit: no_limit
  blinds: [1, 2]
  max_block: 85
format:
  name: round_robin
  max_matchups: null
cluster:
  name: inline
  workers: null
bots:
  equity:
    builtin: equity
    samples: 100
    value: 0.58
    caution: 0.2
    bluff: 0.1
    bet_size: 0.7
  learner:
    file: bots/learner/learner.py:Learner
  random:
    builtin: random
  tight:
    builtin: tight
    play: 0.2
    aggression: 0.75
    value: 0.62
    caution: 0.25
    bluff: 0.1
    bet_size: 0.7
variant:
  name: holdem
  seats: [2, 10]
  rankings: [high]
  phases:
  - blinds
  - deal_down: 2
  - bet: small
  - board: 3
  - bet: small
  - board: 1
  - bet: big
  - board: 1
  - bet: big
  - showdown
  usual:
    limit: no_limit
