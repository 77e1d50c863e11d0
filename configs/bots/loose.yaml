# Plays many hands, bets thinly, bluffs more and calls lighter.
builtin: loose
play: 0.45
aggression: 0.5
value: 0.58
caution: 0.15
bluff: 0.25
bet_size: 0.7
