# Picks evenly among fold, call, a pot-size raise and all in.
builtin: random
