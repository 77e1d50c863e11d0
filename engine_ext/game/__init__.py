"""The rules of play: one hand, from the blinds to the payout."""
