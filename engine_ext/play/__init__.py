"""Many hands: a table, and the blocks that it plays."""
