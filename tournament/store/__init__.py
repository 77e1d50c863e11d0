"""The run folder: what is in it, writing it and reading it."""
