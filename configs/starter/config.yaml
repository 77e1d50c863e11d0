# Measures my_bot.py against two built-in bots. `tournament list` says what each key means.
variant: holdem
limit: no_limit
seats: 2
hands: 10_000  # For each pair of bots. Four times as many make the intervals half as wide.
cluster: inline  # Plays in one process. With `local`, every core plays.
bots:
  my_bot:
    file: my_bot.py
    raise_above: 0.7
    bluff: 0.05
  caller: caller
  tight: tight
