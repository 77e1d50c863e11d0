"""Taking the luck of the cards out of a result."""
