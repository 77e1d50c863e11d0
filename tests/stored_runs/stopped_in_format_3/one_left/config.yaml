# To repeat this run: tournament run THIS_FILE
limit: no_limit
seats: 2
stack: 200
blinds: [1, 2]
ante: 0
ante_by: all
heads_up_cap: false
check_raise: true
show_all: false
hands: 4000
seed: 1
duplicate: true
match_length: 32
max_block: 16
luck: true
record: none
on_fault: check_fold
on_timeout: check_fold
on_bad_entry: refuse
isolate: false
batch_size: 512
max_log: 100000
fail_if_worse: false
revisions:
  tight: 1
  equity_sampler: 1
  luck: 1
defaulted:
  limit: no_limit
  seats: 2
  stack: 200
  blinds: [1, 2]
  ante: 0
  match_length: 32
  max_block: 16
  luck: true
format:
  name: round_robin
cluster:
  name: inline
  workers: null
  address: null
  memory: null
clock:
  seconds: 10.0
  load_seconds: 600.0
  bank: null
disqualify:
  faults: 2
  timeouts: 50
  crashes: 10
stop:
  precision: null
  decided: false
  margin: 0.0
bots:
  deuces:
    file: bots/deuces/deuces.py:Deuces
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
