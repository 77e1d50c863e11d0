"""Solving a game, and finding what beats a bot."""
