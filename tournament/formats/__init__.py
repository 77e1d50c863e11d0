"""The formats: what one is (base.py), its parts, a file for each, and the list of them all."""
