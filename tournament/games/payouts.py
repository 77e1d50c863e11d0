"""An event's prizes."""

import math
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

from engine_ext.bindings.spec import BUY_IN
from tournament.config import checks
from tournament.config.checks import list_of, number, whole
from tournament.config.schema import MAX_ENTRANTS
from tournament.config.shipped import reading_choice
from tournament.errors import InputError

Payouts = dict[str, Any]  # `paid`, or `shares`: a list, or a list for each least size of field.

_KEY = "format.payouts"


def _shares(key: str, value: Any) -> list[float]:
    shares: list[float] = list_of(number(0, 1e15), 1, MAX_ENTRANTS)(key, value)
    if not shares[0] or any(later > share for share, later in pairwise(shares)):
        raise checks.refuse(key, "shares that start above 0 and never rise", value)
    return [int(share) if share.is_integer() else share for share in shares]


def _table(key: str, value: Any) -> list[float] | dict[int, list[float]]:
    if not isinstance(value, dict) or not value:
        return _shares(key, value)
    size = whole(2, MAX_ENTRANTS)
    return {size(f"each size in {key}", n): _shares(f"{key}.{n}", value[n]) for n in value}


def read_payouts(value: Any, folder: Path) -> Payouts:
    """The payouts from a list of shares, a mapping, a shipped name or a file."""
    with reading_choice(_KEY, value, folder) as content:
        if not isinstance(content, dict):
            return {"shares": _shares(_KEY, content)}
        payouts = checks.record(_KEY, content, {"shares": _table, "paid": number(1e-6, 1)})
        if len(payouts) != 1:
            raise InputError(f"{_KEY} needs either shares or paid.")
        return payouts


def _divided(pool: int, weights: list[int]) -> list[int]:
    """The pool, shared by the weights. The first places each get one unit of what is left over."""
    total = sum(weights)
    parts = [pool * weight // total for weight in weights]
    left = pool - sum(parts)
    return [part + 1 if place < left else part for place, part in enumerate(parts)]


def prizes(payouts: Payouts, entrants: int) -> tuple[int, ...]:
    """The prize of each place that is paid. All the buy-ins are paid out."""
    if "paid" in payouts:
        places = math.ceil(Fraction(str(payouts["paid"])) * entrants)
        weights = [10**18 // place for place in range(1, places + 1)]
        return tuple(BUY_IN + part for part in _divided((entrants - places) * BUY_IN, weights))
    shares = payouts["shares"]
    if isinstance(shares, dict):
        if entrants < min(shares):
            raise InputError(f"{_KEY} starts at {min(shares)} entrants, and there are {entrants}.")
        shares = shares[max(size for size in shares if size <= entrants)]
    exact = [Fraction(str(share)) for share in shares if share]
    if len(exact) > entrants:
        raise InputError(f"{_KEY} pays {len(exact)} places, and there are {entrants} entrants.")
    common = math.lcm(*(share.denominator for share in exact))
    return tuple(_divided(entrants * BUY_IN, [int(share * common) for share in exact]))
