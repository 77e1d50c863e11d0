# To repeat this run: tournament run THIS_FILE
seats: 4
stack: 40
ante_by: all
heads_up_cap: false
check_raise: true
show_all: false
hands: 160
seed: 3
duplicate: true
match_length: 20
game_hands: 5
max_block: 12
luck: true
record: sample
on_fault: check_fold
on_timeout: check_fold
on_bad_entry: refuse
isolate: false
batch_size: 256
max_log: 100000
fail_if_worse: false
revisions:
  random: 1
  tight: 1
  equity_sampler: 1
  luck: 1
defaulted:
  max_block: 12
  luck: true
format:
  name: ring
  rake: 0.05
  no_flop_no_drop: false
  sit_out: 0.05
  leave: 0.03
  away: 3.0
  post: 0.5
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
  random:
    builtin: random
  restless:
    file: bots/restless/restless.py:Restless
  tight:
    builtin: tight
    play: 0.2
    aggression: 0.75
    value: 0.62
    caution: 0.25
    bluff: 0.1
    bet_size: 0.7
variant:
  name: holdem+razz
  games:
  - name: holdem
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
  - name: razz
    seats: [2, 8]
    rankings: [ace_to_five]
    odd_chips_by_suit: true
    phases:
    - deal_down: 2
    - deal_up: 1
    - bring_in
    - bet: small
    - deal_up: 1
    - bet: small
    - deal_up: 1
    - bet: big
    - deal_up: 1
    - bet: big
    - deal_down: 1
    - bet: big
    - showdown
    usual:
      limit: fixed
      bring_in_by: high
  usual: {}
