# @package bots.caller
# Always checks or calls.
builtin: caller
