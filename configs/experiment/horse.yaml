# Six-handed HORSE at 10/20, with an orbit of each game.
variant: horse
small_bet: 10
seats: 6
game_hands: 6
bots: [tight, loose, caller]
