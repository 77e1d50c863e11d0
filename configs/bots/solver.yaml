# Plays a solved strategy, in heads-up no-limit hold'em at 100 big blinds and nowhere else.
builtin: solver
