"""Games, stakes, mixes and levels, and single hands from Python."""
