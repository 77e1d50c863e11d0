# Always checks or calls.
builtin: caller
