# To repeat this run: tournament run THIS_FILE
seats: 3
stack: 300
ante_by: all
heads_up_cap: false
check_raise: true
show_all: false
seed: 3
duplicate: true
max_block: 130
luck: false
record: sample
on_fault: check_fold
on_timeout: check_fold
on_bad_entry: refuse
isolate: false
batch_size: 256
max_log: 100000
fail_if_worse: false
revisions:
  equity: 1
  loose: 1
  tight: 1
  equity_sampler: 1
defaulted:
  max_block: 130
  luck: false
format:
  name: multi_table
  events: 8
  entrants: 7
  level_hands: 3
  schedule:
  - [10, 20]
  - [15, 30]
  - [25, 50]
  - [50, 100, 10]
  - [75, 150, 15]
  - [100, 200, 25]
  - [150, 300, 40]
  - [200, 400, 50]
  - [300, 600, 75]
  - [400, 800, 100]
  - [600, 1200, 150]
  - [800, 1600, 200]
  - [1000, 2000, 250]
  - [1500, 3000, 400]
  - [2000, 4000, 500]
  - [3000, 6000, 750]
  - [4000, 8000, 1000]
  - [6000, 12000, 1500]
  - [8000, 16000, 2000]
  - [10000, 20000, 2500]
  - [15000, 30000, 3750]
  - [20000, 40000, 5000]
  - [30000, 60000, 7500]
  - [40000, 80000, 10000]
  - [60000, 120000, 15000]
  - [80000, 160000, 20000]
  - [100000, 200000, 25000]
  - [150000, 300000, 37500]
  - [200000, 400000, 50000]
  - [300000, 600000, 75000]
  payouts:
    paid: 0.15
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
  faults: 1000
  timeouts: 50
  crashes: 10
stop:
  precision: null
  decided: false
  margin: 0.0
bots:
  equity:
    builtin: equity
    samples: 100
    value: 0.58
    caution: 0.2
    bluff: 0.1
    bet_size: 0.7
  loose:
    builtin: loose
    play: 0.45
    aggression: 0.5
    value: 0.58
    caution: 0.15
    bluff: 0.25
    bet_size: 0.7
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
