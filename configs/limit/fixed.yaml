# @package _global_
# Every bet and raise is the small bet early, and the big bet late.
limit: fixed
max_raises: 3
