"""Blocks, line-ups, and the rows that hold their results."""
