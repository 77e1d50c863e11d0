"""The tables of results, in a file each."""
