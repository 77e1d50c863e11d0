"""Solving games and exploiting bots: abstractions, CFR and best responses."""
