"""Cards, the generator and the deck."""
