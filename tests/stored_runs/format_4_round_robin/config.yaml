# To repeat this run: tournament run THIS_FILE
limit: no_limit
seats: 3
stack: 200
blinds: [1, 2]
ante: 0
ante_by: all
heads_up_cap: false
check_raise: true
show_all: false
acpc_rules: false
flush_beats_full_house: false
hands: 120
seed: 4
duplicate: true
share_deals: true
match_length: 10
max_block: 34
luck: true
record: sample
on_fault: check_fold
on_timeout: check_fold
on_bad_entry: refuse
isolate: false
batch_size: 512
max_log: 100000
baseline: tight
fail_if_worse: false
settings_as_typed: true
free_first_hands: false
config_version: 4
revisions:
  equity_sampler: 1
  random: 1
  tight: 1
  luck: 1
defaulted:
  limit: no_limit
  stack: 200
  blinds: [1, 2]
  ante: 0
  acpc_rules: false
  flush_beats_full_house: false
  max_block: 34
  luck: true
  share_deals: true
  format.max_matchups: 100
fallbacks:
  limit: no_limit
  max_raises: 3
  ante_by: all
  heads_up_cap: false
  check_raise: true
  show_all: false
  acpc_rules: false
  bring_in_by: low
  opener_ties: seat
  flush_beats_full_house: false
  bonus_card: up
  kickers: false
  specials: duel
  small_bet: 2
  ante_with_blinds: 0
  ante_without_blinds: 1
  pass_penalty: 1
  stack_in_bets: 100
  min_buy_in_in_bets: 20
  small_blind_in_bets: 0.5
  big_bet_in_bets: 2
  spread_in_bets: 5
  bring_in_in_bets: 0.5
  swap_fee_in_bets: 1.0
  level_ante_in_bets: 0.25
  level_pass_penalty_in_bets: 0.5
  level_growth: 2
  last_level_hands: 1000
  max_matchups: 100
  estimator: cards
format:
  name: round_robin
  max_matchups: 100
cluster:
  name: inline
  workers: null
  address: null
  memory: null
clock:
  seconds: 10.0
  load_seconds: 600.0
  bank: null
  outage_seconds: 300.0
disqualify:
  share: 0.1
  faults: null
  timeouts: null
  crashes: null
stop:
  precision: null
  decided: false
  margin: 0.0
bots:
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
  wary:
    file: bots/wary/wary.py:Wary
    calls: 0.8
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
  lowest_rank: '2'
  two_and_three: false
  odd_chips_by_suit: false
  always_capped: false
