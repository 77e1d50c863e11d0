"""Many hands: a table, its matches, a ring, and an event's floor."""
