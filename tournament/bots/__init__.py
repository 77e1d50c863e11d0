"""Bots: the classes that users extend, the kinds of bot, and loading and running them."""
