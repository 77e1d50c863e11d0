"""The steps that a game definition can list."""
