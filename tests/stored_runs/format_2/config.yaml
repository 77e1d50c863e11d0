# To repeat this run: tournament run THIS_FILE
limit: fixed
seats: 3
stack: 200
blinds: [1, 2]
ante: 0
ante_by: all
max_raises: 3
heads_up_cap: false
check_raise: true
show_all: false
hands: 700
seed: 2
duplicate: true
match_length: 1
max_block: 341
luck: true
record: sample
on_fault: check_fold
on_timeout: check_fold
max_log: 100000
baseline: flawed(least=2)
fail_if_worse: false
revisions:
  caller: 1
  tight: 1
  equity_sampler: 1
  luck: 1
defaulted:
  stack: 200
  blinds: [1, 2]
  ante: 0
  max_raises: 3
  max_block: 341
  luck: true
format:
  name: race
  max_matchups: null
cluster:
  name: inline
  workers: null
  address: null
  memory: null
clock:
  seconds: 10.0
  load_seconds: 600.0
disqualify:
  faults: 1000
  timeouts: 50
  crashes: 10
stop:
  precision: null
  decided: false
  margin: 1.0
bots:
  flawed:
    file: bots/flawed/flawed.py:Flawed
    grid:
      least: [2, 12]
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
field:
  caller:
    builtin: caller
