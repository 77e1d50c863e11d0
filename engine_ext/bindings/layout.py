"""The arrays of a batch: the one layout of `BatchBot` and of the training environments."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from engine_ext.bindings.spec import Structure, Variant

ACTIONS = ("fold", "call", "raise", "half_pot", "pot", "all_in")
HISTORY = 32  # The latest actions of a hand.
MAX_RANDOMS = 64
MAX_FEATURE = 8  # Counts stop here.
MATCH_FIELDS = ("hand_number", "match_length")

# Each array's type, and the shape of a row. In the order of the engine's enum.
FIELDS: dict[str, tuple[str, tuple[int | str, ...]]] = {
    **dict.fromkeys(["seat", "seats", "button", "game", "decision", "round"], ("int64", ())),
    **dict.fromkeys(["small_bet", "pot", "to_call", "to_choose"], ("int64", ())),
    **dict.fromkeys(["min_raise_to", "max_raise_to", "big_raise_to"], ("int64", ())),
    **dict.fromkeys(MATCH_FIELDS, ("int64", ())),
    **dict.fromkeys(["stacks", "bets", "card_counts"], ("int64", ("seats",))),
    "hole": ("int64", ("cards",)),
    "board": ("int64", (5,)),
    "up_cards": ("int64", ("seats", "cards")),
    "history": ("int64", (HISTORY, 4)),
    "live": ("bool", ("seats",)),
    "legal": ("bool", (len(ACTIONS),)),
    "random": ("float64", ("randoms",)),
    "features": ("float32", ("features",)),
}


class Layout(NamedTuple):
    """The sizes that a run gives to a batch's arrays, and the names of its games."""

    seats: int
    cards: int
    games: tuple[str, ...]
    randoms: int = 1
    has_up_cards: bool = False

    @property
    def features(self) -> int:
        """The columns that features.pxd writes."""
        cards = 52 + 13 + 4
        return 16 + 2 * cards + self.seats * (20 + (cards if self.has_up_cards else 0))


@cache
def row_format(layout: Layout, field: str) -> tuple[tuple[int, ...], str]:
    """The shape and the type of one row of this field's array."""
    kind, shape = FIELDS[field]
    return tuple(getattr(layout, n) if isinstance(n, str) else n for n in shape), kind


def layout_for(seats: int, games: Sequence[Variant], randoms: int = 1) -> Layout:
    cards, names = max(game.most_held for game in games), tuple(game.name for game in games)
    has_up_cards = any(game.has("deal_up", "roll_over") for game in games)
    return Layout(seats, cards, names, randoms, has_up_cards)


def layout_of(structure: Structure) -> Layout:
    games = [game.variant for game in structure.firsts]
    return layout_for(len(structure.stacks), games)._replace(games=structure.names)
