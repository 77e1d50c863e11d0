"""Bots that wait on something outside, such as a language model."""
