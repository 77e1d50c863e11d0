# Events of many tables, which are balanced and broken down to a final one.
name: multi_table
events: 200
entrants: 90
schedule: standard
level_hands: 10
payouts: top_15
