"""Who plays whom, over which deals."""
