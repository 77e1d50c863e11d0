# @package _global_
# Raises of up to the whole stack.
limit: no_limit
