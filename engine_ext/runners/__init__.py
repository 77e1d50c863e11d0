"""Playing one block of a format, and calling Python bots for their moves."""
