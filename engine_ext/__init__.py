"""The games and their tables, in Cython. Internal: programs use the `tournament` package."""
