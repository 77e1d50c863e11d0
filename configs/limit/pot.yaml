# @package _global_
# Raises of up to the pot after calling.
limit: pot
