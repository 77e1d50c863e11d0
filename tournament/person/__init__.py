"""A person at the table: `tournament play`."""
