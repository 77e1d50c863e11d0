# Always makes the smallest raise.
builtin: raiser
