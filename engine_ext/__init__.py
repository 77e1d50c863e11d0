"""One poker table, in Cython. Internal: programs use the `tournament` package."""
