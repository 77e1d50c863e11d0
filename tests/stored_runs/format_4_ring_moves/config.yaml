# To repeat this run: tournament run THIS_FILE
limit: no_limit
seats: 3
stack: 2000
blinds: [1, 2]
ante: 0
ante_by: all
heads_up_cap: false
check_raise: true
show_all: false
acpc_rules: false
flush_beats_full_house: false
hands: 90
seed: 4
duplicate: true
share_deals: true
match_length: 10
max_block: 34
luck: true
record: moves
on_fault: check_fold
on_timeout: check_fold
on_bad_entry: refuse
isolate: false
batch_size: 512
max_log: 100000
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
  blinds: [1, 2]
  ante: 0
  acpc_rules: false
  flush_beats_full_house: false
  max_block: 34
  luck: true
  duplicate: true
  share_deals: true
  format.min_buy_in: 40
  format.max_buy_in: 2000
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
  name: ring
  max_matchups: 100
  min_buy_in: 40
  max_buy_in: 2000
  rebuys: null
  rake: null
  rake_cap: null
  no_flop_no_drop: false
  sit_out: 0.0
  leave: 0.0
  away: 10.0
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
  talker:
    file: bots/talker/talker.py:Talker
  tight:
    builtin: tight
    play: 0.2
    aggression: 0.75
    value: 0.62
    caution: 0.25
    bluff: 0.1
    bet_size: 0.7
variant:
  name: draw5
  seats: [2, 5]
  rankings: [high]
  always_capped: true
  phases:
  - blinds
  - deal_down: 5
  - bet: small
  - draw
  - bet: big
  - showdown
  usual:
    limit: fixed
  lowest_rank: '2'
  two_and_three: false
  odd_chips_by_suit: false
