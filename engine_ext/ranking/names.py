"""Hand values in words."""

_CATEGORIES = (
    ("high card", "{0} high"),
    ("pair", "pair of {0}s"),
    ("two pair", "two pair, {0}s and {1}s"),
    ("three of a kind", "three {0}s"),
    ("straight", "{0}-high straight"),
    ("flush", "{0}-high flush"),
    ("full house", "{0}s full of {1}s"),
    ("four of a kind", "four {0}s"),
    ("straight flush", "{0}-high straight flush"),
)
_RANK_WORDS = (
    *("", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king", "ace"),
)


def name_value(order: str, value: int) -> tuple[str, str]:
    """The category and the full name of a value under one of the rankings."""
    if order == "eight_or_better":
        if not value:
            return "no low", "no low"
        ranks = ["A2345678"[rank] for rank in reversed(range(8)) if (256 - value) >> rank & 1]
        return "low", "-".join(ranks) + " low"
    category, pattern = _CATEGORIES[value >> 20]
    name = pattern.format(_RANK_WORDS[value >> 16 & 15], _RANK_WORDS[value >> 12 & 15])
    if name == "ace-high straight flush":
        name = "royal flush"
    return category, name.replace("sixs", "sixes")
