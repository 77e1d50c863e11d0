"""What a hand is worth, now and once every card is out."""
