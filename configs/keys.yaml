# A line on each config key, by topic, for `tournament list`. The keys are in config/schema.py.

the run:
  hands: How many hands each line-up of bots plays.
  seed: Decides every card, and the bots' randomness.
  out: The folder for the results. It must be new or empty.
  report: Write report.html.
  progress: Show how the run stands while it plays.
  duplicate: Play each deal again with the bots in each other's seats.
  share_deals: Give every line-up, and every run of a sweep, the same deals.
  match_length: How many deals are played before the bots' objects are replaced.
  game_hands: How many hands of each game are played in turn, in a mix of games.
  max_block: The most matches whose results are added up and saved as one block.
  luck: "Take the luck of the cards out of the rates: true, fitted, false or auto."
  leaks: "Break each bot's result down by starting hand, street and more."
  record: "Which hands are kept: none, a sample, all, or the moves that give all."

the bots:
  bots.NAME.SETTING: One setting of one bot.
  bots.NAME.grid.SETTING: A list of values. A bot enters for each combination.
  bots.NAME.resources.concurrency: How many calls of a bot that waits may be open at once.
  isolate: Run each Python bot in a process of its own, which never holds the deck.
  on_bad_entry: "What to do about a bot that does not load: refuse the run, or skip it."
  batch_size: The most decisions that a BatchBot is asked for at once.
  max_log: How much of what a bot prints is kept, as in 100kB.

comparing:
  field: The opponents in a gauntlet or a race, written like bots.
  baseline: The bot that the others are set against.
  fail_if_worse: Exit with status 1 if a bot does worse than the baseline.
  stop.precision: Stop a bot once its 95% interval is within this much of its rate.
  stop.decided: Stop a bot once it has a verdict against the baseline.
  stop.margin: A difference in rate that is too small to matter to you.

the table:
  limit: "How much may be bet: fixed, spread, pot or no_limit."
  seats: How many players sit at a table.
  stack: "Each player's chips: one number, or a list by seat."
  blinds: "[small,big], then any straddles. One number is the big blind."
  ante: Chips that are posted before the blinds.
  ante_by: "Who pays the ante: all, or big_blind."
  small_bet: The minimum bet, under every limit.
  big_bet: The bet in the later rounds, in fixed limit.
  spread: "[least,most] for a bet, in spread limit."
  max_raises: The most raises in a round, in fixed and spread limit.
  heads_up_cap: Keep to max_raises when only two players are left.
  check_raise: A player who has checked may raise.
  show_all: Nobody mucks at a showdown.
  acpc_rules: Follow the rules of the ACPC protocol.

some games only:
  bring_in: The forced bet that opens a stud game.
  bring_in_by: "Which up card pays the bring-in: low or high."
  opener_ties: "What decides who opens a stud round between equal hands: seat or suit."
  flush_beats_full_house: Rank a flush above a full house, as short deck does.
  bonus_card: "How baseball's extra card is dealt: up or down."
  swap_fee: What a swap costs in chameleon.
  pass_penalty: What a pass costs in rollover.
  kickers: Kickers count in rollover.
  specials: "How special hands are scored in Chinese poker: duel or always."

when a bot goes wrong:
  on_fault: "What follows an error or an illegal move: check_fold, or raise to stop."
  on_timeout: "What follows a late answer: check_fold or all_in_protection."
  clock.seconds: The time for one decision.
  clock.load_seconds: The time for an import or a constructor.
  clock.bank: The seconds for all of a bot's decisions in one seat of a match.
  clock.outage_seconds: How long to wait for a bot's service before the run stops, resumably.
  disqualify.share: A bot with more faults than this for each hand is out.
  disqualify.faults: A bot with more faults than this is out.
  disqualify.timeouts: A bot with more late answers than this is out.
  disqualify.crashes: A bot with more hangs and crashes than this is out.

the workers:
  cluster.workers: How many processes play.
  cluster.address: The HOST:PORT of a Ray cluster to join, or auto.
  cluster.memory: The most memory that a worker's bots may use, as in 4GB.

written by a run in its saved config:
  config_version: The format of the saved config.
  defaulted: The values that were not given. They give way when you override others.
  fallbacks: The defaults from which each game and level gets the keys not given.
  revisions: Those of the built-in bots, the equity sampler and the adjustments for luck.
  isolated: The bots that the run had to isolate, and why.
  own_generators: Each bot was given its own state of the global random generators.
  not_entered: The files that fit a pattern in bots and are no bots.
  settings_as_typed: False in format 3, where a bot got 1.10 as a number even for a str.
  free_first_hands: True in format 3, where one could leave a ring before any blind.
