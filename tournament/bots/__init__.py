"""Bots that are not built in: the base classes, and loading and running them."""
