# The seven built-in bots at heads-up no-limit hold'em, over 10.5 million hands.
variant: holdem
limit: no_limit
hands: 500_000
