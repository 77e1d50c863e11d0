"""The kinds of bot, in a file each."""
