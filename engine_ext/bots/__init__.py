"""The native bot interface and the built-in bots."""
