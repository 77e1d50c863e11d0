"""Why each player of a hand of Chinese poker took points from another, or gave them."""

from collections import Counter
from typing import NamedTuple

from engine_ext.bindings.evaluation import rank_cards
from engine_ext.bindings.game import Game

ROWS = {"front": slice(0, 3), "middle": slice(3, 8), "back": slice(8, 13)}
_THIRTEEN_RANKS, _SPECIAL_POINTS = "thirteen ranks", 3
_SPECIALS = (_THIRTEEN_RANKS, "three flushes", "three straights", "six pairs")  # The best first.
_BONUSES = {"full house": 2, "four of a kind": 4, "straight flush": 5}
_ACE = 12


class Setting:
    """Thirteen cards in their rows. `specials` has what decides a duel, for each that they make."""

    def __init__(self, game: Game, cards: list[int]) -> None:
        self.ranks = {row: rank_cards(game, 0, cards[part], [], []) for row, part in ROWS.items()}
        front = sorted((card // 4 for card in cards[ROWS["front"]]), reverse=True)
        behind = [self.ranks["back"], self.ranks["middle"]]
        kinds = {rank.category for rank in behind} - {"straight flush"}
        values = [rank.value for rank in behind]
        run = [1, 0, -1] if front == [_ACE, 1, 0] else front
        held = Counter(card // 4 for card in cards)
        pairs = [rank for rank, count in held.items() if count != 3 for _ in range(count // 2)]
        made: tuple[tuple[bool, list[int]], ...] = (
            (len(held) == 13, []),
            (kinds <= {"flush"} and len({card % 4 for card in cards[:3]}) == 1, values + front),
            (kinds <= {"straight"} and run[0] == run[1] + 1 == run[2] + 2, values + run),
            (len(pairs) == 6, sorted(pairs, reverse=True)),
        )
        named = zip(_SPECIALS, made, strict=True)
        self.specials = {name: strength for name, (is_made, strength) in named if is_made}


class Duel(NamedTuple):
    """What one player takes from another, which is less than 0 if they give, and why."""

    points: int
    reason: str


def _by_specials(own: Setting, other: Setting, always: bool) -> Duel | None:
    for name in _SPECIALS:
        mine, theirs = own.specials.get(name), other.specials.get(name)
        points = 13 if name == _THIRTEEN_RANKS else _SPECIAL_POINTS
        if mine is not None and theirs is not None:
            if mine == theirs:
                return Duel(0, f"both have {name}")
            return Duel(points if mine > theirs else -points, f"the better {name}")
        if mine != theirs and (always or name == _THIRTEEN_RANKS):
            return Duel(points if theirs is None else -points, name)
    return None


def _by_row(row: str, own: Setting, other: Setting) -> Duel:
    mine, theirs = own.ranks[row], other.ranks[row]
    if mine == theirs:
        return Duel(0, f"{row} tied")
    best, points = max(mine, theirs).category, 1
    if row == "front" and best == "three of a kind":
        points = 3
    elif mine.category != theirs.category:
        points = _BONUSES.get(best, 1)
    signed = points if mine > theirs else -points
    return Duel(signed, f"{row} {signed:+}" + (f" for {best}" if points > 1 else ""))


def duel(game: Game, own: Setting, other: Setting) -> Duel:
    if by_specials := _by_specials(own, other, game.variant.specials_always):
        return by_specials
    rows = [_by_row(row, own, other) for row in ROWS]
    reason = ", ".join(row.reason for row in rows)
    if unmet := [*own.specials, *other.specials]:
        reason += f" ({unmet[0]} count only against {unmet[0]})"
    return Duel(sum(row.points for row in rows), reason)
