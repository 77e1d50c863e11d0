# Plays few hands, and gives up on them under pressure.
builtin: tight
play: 0.2
aggression: 0.75
value: 0.62
caution: 0.25
bluff: 0.1
bet_size: 0.7
