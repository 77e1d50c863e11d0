"""Ranges of two-card hands as text, such as `QQ+,AKs`."""

import re
from itertools import combinations, product

from engine_ext.cards.notation import RANKS, UNKNOWN, card_numbers

Holding = tuple[int, int]  # Two cards' numbers, the lower first.

_RANK = f"[{RANKS}]"
_CLASS = f"({_RANK})({_RANK})([so]?)"
_PART = re.compile(rf"{_CLASS}(?:(\+)|-{_CLASS})?", re.IGNORECASE)
_EXAMPLES = "Write cards like AhKh, and ranges like QQ+,22-55,A2s+,KQo,T9s-65s."


def _holdings(high: int, low: int, suits: str) -> set[Holding]:
    if high == low:
        return set(combinations(range(4 * high, 4 * high + 4), 2))
    pairs = product(range(4), repeat=2)
    unwanted = {"s": False, "o": True, "": None}[suits]
    return {(4 * low + a, 4 * high + b) for a, b in pairs if (a == b) != unwanted}


def _class_of(first: str, second: str, suits: str) -> tuple[int, int, str]:
    low, high = sorted(RANKS.index(rank.upper()) for rank in (first, second))
    if high == low and suits.lower() == "s":
        raise ValueError("a pair cannot be suited")
    return high, low, "" if high == low else suits.lower()


def _ranks_named(match: re.Match[str]) -> list[tuple[int, int]]:
    high, low, suits = _class_of(*match.group(1, 2, 3))
    end_high, end_low = high, low
    if match[4]:  # A pair rises to aces, and a kicker to just below the top card.
        end_high, end_low = (len(RANKS) - 1,) * 2 if high == low else (high, high - 1)
    elif match[5]:
        end_high, end_low, end_suits = _class_of(*match.group(5, 6, 7))
        if end_suits != suits or (high == low) != (end_high == end_low):
            raise ValueError("both ends must be alike: pairs, suited or offsuit")
    kickers = range(min(low, end_low), max(low, end_low) + 1)
    if high - low == end_high - end_low:
        return [(kicker + high - low, kicker) for kicker in kickers]
    if high != end_high:
        raise ValueError("both ends must have the same top card, or the same gap")
    return [(high, kicker) for kicker in kickers]


def _part(text: str) -> set[Holding]:
    if match := _PART.fullmatch(text):
        try:
            ranks = _ranks_named(match)
        except ValueError as error:
            raise ValueError(f"in the range {text}, {error}.") from None
        return {each for high, low in ranks for each in _holdings(high, low, match[3].lower())}
    try:
        low, high = sorted(card_numbers(text))
    except ValueError:
        low = high = UNKNOWN
    if low == high or high == UNKNOWN:
        raise ValueError(f"{text!r:.40} is not a card or a range. {_EXAMPLES}")
    return {(low, high)}


def holdings_in(text: str) -> list[Holding]:
    """Each hand of a range once, in rising order. Raises ValueError."""
    text = re.sub("[\u2010-\u2015\u2212]", "-", text.replace("10", "T"))  # A document's dashes.
    text = " ".join(text.replace(",", " ").split())
    parts = dict.fromkeys(text.replace(" -", "-").replace("- ", "-").replace(" +", "+").split())
    return sorted({holding for part in parts for holding in _part(part)})
