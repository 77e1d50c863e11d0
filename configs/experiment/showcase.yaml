# The eight built-in bots at heads-up no-limit hold'em, over 11.2 million hands.
variant: holdem
limit: no_limit
bots: [caller, equity, folder, loose, raiser, random, solver, tight]
hands: 400_000
