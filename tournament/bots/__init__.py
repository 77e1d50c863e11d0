"""Bots written in Python: their base class, and loading them."""
