"""PHH's variant codes."""

# Each code's game and limit structure.
CODES = {
    "NT": ("holdem", "no_limit"),
    "FT": ("holdem", "fixed"),
    "NS": ("short_deck", "no_limit"),
    "PO": ("omaha", "pot"),
    "FO/8": ("omaha_hilo", "fixed"),
    "F7S": ("stud7", "fixed"),
    "F7S/8": ("stud7_hilo", "fixed"),
    "FR": ("razz", "fixed"),
    "N2L1D": ("deuce_single", "no_limit"),
    "F2L3D": ("deuce_triple", "fixed"),
    "FB": ("badugi", "fixed"),
}

# The format has no fields for these two rules. A hand may name its own as `_max_raises` and
# `_opener_ties`, as our exports do.
MAX_RAISES = 4
OPENER_TIES = "suit"
