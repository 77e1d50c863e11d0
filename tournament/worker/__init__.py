"""What runs beside the bots."""
