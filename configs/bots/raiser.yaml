# @package bots.raiser
# Always makes the smallest raise.
builtin: raiser
