"""Scoring the rows of a run with `luck=fitted`, in a second pass over their moves."""
