# @package _global_
# Any bet or raise within the spread, in every round.
limit: spread
max_raises: 3
