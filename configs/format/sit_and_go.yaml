# Events of one table, played until one player has all the chips.
name: sit_and_go
events: 1000
schedule: standard
level_hands: 10
payouts: one_table
