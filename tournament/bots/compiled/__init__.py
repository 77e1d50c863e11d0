"""Building and loading the libraries of compiled bots."""
