"""A bot's files: finding them, copying them, and importing its code from the copy."""
