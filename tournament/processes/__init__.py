"""Child processes: starting them, limiting their memory, and making sure that they end."""
