"""A league: a round robin that keeps its results, and plays only what is new."""
