# Samples its equity on every street, and sets it against the pot odds.
builtin: equity
samples: 100
value: 0.58
caution: 0.2
bluff: 0.1
bet_size: 0.7
