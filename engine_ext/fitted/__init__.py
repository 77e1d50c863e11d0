"""`luck=fitted`: stand-ins that imitate the bots, and scoring a row against them."""
