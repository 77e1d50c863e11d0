"""Chinese poker. A setting is three rows: (front, middle, back)."""

from collections import Counter

from .cards import low_rank, rank, suited
from .ranking import FULL_HOUSE, QUADS, STRAIGHT, STRAIGHT_FLUSH, TRIPS, high
from .table import Result

_SPECIALS = {"thirteen ranks": 13, "three flushes": 3, "three straights": 3, "six pairs": 3}
_BONUSES = {FULL_HOUSE: 2, QUADS: 4, STRAIGHT_FLUSH: 5}


def play(table):
    table.deal_round(13)
    settings = {}
    for seat in table.live():
        rows = [list(row) for row in table.ask("arrange", seat)]
        assert sorted(_cards(rows)) == sorted(table.hands[seat]), f"seat {seat} lacks {rows}"
        assert is_legal(rows), f"seat {seat} fouls with {rows}"
        settings[seat] = rows
    seats = range(table.size)
    specials = table.options.specials
    scores = [
        [0 if a == b else score(settings[a], settings[b], specials) for b in seats] for a in seats
    ]
    return Result([sum(row) for row in scores], table.live(), [], scores)


def is_legal(rows):
    if [len(row) for row in rows] != [3, 5, 5] or len(set(_cards(rows))) != 13:
        return False
    front, middle, back = map(high, rows)
    return front <= middle <= back


def score(rows_a, rows_b, specials="duel"):
    """The points that A takes from B, negative if A pays."""
    assert specials in ("duel", "always"), f"unknown specials {specials!r}"
    held_a, held_b = _specials(rows_a), _specials(rows_b)
    for name, points in _SPECIALS.items():  # Best first.
        if name in held_a and name in held_b:
            return points * _compare(held_a[name], held_b[name])
        if (name in held_a or name in held_b) and (
            specials == "always" or name == "thirteen ranks"
        ):
            return points if name in held_a else -points
    return sum(_score_row(a, b) for a, b in zip(rows_a, rows_b, strict=True))


def _cards(rows):
    return [card for row in rows for card in row]


def _compare(a, b):
    return (a > b) - (a < b)


def _score_row(row_a, row_b):
    a, b = high(row_a), high(row_b)
    winner, loser = max(a, b)[0], min(a, b)[0]
    if len(row_a) == 3:
        points = 3 if winner == TRIPS else 1
    else:
        points = 1 if winner == loser else _BONUSES.get(winner, 1)
    return points * _compare(a, b)


def _specials(rows):
    """Each special that the setting holds, with its strength in a duel."""
    front, middle, back = rows
    counts = Counter(map(rank, _cards(rows)))
    held = {}
    if len(counts) == 13:
        held["thirteen ranks"] = ()
    if all(map(suited, rows)):
        held["three flushes"] = (high(back), high(middle), high(front))
    top = _front_straight_top(front)
    if top and all(high(row)[0] in (STRAIGHT, STRAIGHT_FLUSH) for row in (middle, back)):
        held["three straights"] = (high(back), high(middle), top)
    pairs = [r for r, count in counts.items() if count in (2, 4) for _ in range(count // 2)]
    if len(pairs) == 6:
        held["six pairs"] = sorted(pairs, reverse=True)
    return held


def _front_straight_top(front):
    for rank_of in (rank, low_rank):
        bottom, between, top = sorted(map(rank_of, front))
        if bottom + 1 == between == top - 1:
            return top
    return None
