"""A response to any bot: a model of its recorded moves, and the play that wins most from that."""
