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
    ("five of a kind", "five {0}s"),
)
_FLUSH, _FULL_HOUSE = 5, 6
_WORST = (1 << 24) - 1
_LOW_ORDER = "A23456789TJQK"
_RANK_WORDS = (
    *("", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king", "ace"),
)


def _spelled(ranks: int) -> str:
    return "-".join(_LOW_ORDER[rank] for rank in reversed(range(13)) if ranks >> rank & 1)


def _name_high(value: int, words: tuple[str, ...] = _RANK_WORDS) -> tuple[str, str]:
    category, pattern = _CATEGORIES[value >> 20]
    name = pattern.format(words[value >> 16 & 15], words[value >> 12 & 15])
    if name == "ace-high straight flush":
        name = "royal flush"
    return category, name.replace("sixs", "sixes")


def _name_lowball(high: int, ace_is_low: bool) -> tuple[str, str]:
    if high >> 20:
        return _name_high(high, ("", "", "ace", *_RANK_WORDS[2:]) if ace_is_low else _RANK_WORDS)
    letters = _LOW_ORDER if ace_is_low else _LOW_ORDER[1:] + "A"
    digits = [high >> shift & 15 for shift in (16, 12, 8, 4, 0)]
    return "low", "-".join(letters[digit - 2] for digit in digits if digit) + " low"


def name_value(order: str, value: int, flush_beats_full_house: bool) -> tuple[str, str]:
    """The category and the full name of a value under one of the rankings."""
    if order == "eight_or_better":
        return ("low", f"{_spelled(256 - value)} low") if value else ("no low", "no low")
    if order == "badugi":
        size = value >> 13
        category = "badugi" if size == 4 else f"{('no', 'one', 'two', 'three')[size]}-card hand"
        return category, f"{_spelled(~value)} {category}"
    if order == "high" and not value:
        return "no cards", "no cards"
    if order != "high":
        return _name_lowball(_WORST - value, order == "ace_to_five")
    if flush_beats_full_house and value >> 20 in (_FLUSH, _FULL_HOUSE):
        value ^= (_FLUSH ^ _FULL_HOUSE) << 20
    return _name_high(value)


def deciding_ranks(order: str, better: int, worse: int) -> tuple[str, str]:
    """The first ranks in which two values differ, if the values have one name. They may not tie."""
    words: tuple[str, ...] = _RANK_WORDS
    if order != "high":
        better, worse = _WORST - better, _WORST - worse
        words = ("", "", "ace", *words[2:]) if order == "ace_to_five" else words
    shift = ((better ^ worse).bit_length() - 1) // 4 * 4
    return words[better >> shift & 15] or "no card", words[worse >> shift & 15] or "no card"
