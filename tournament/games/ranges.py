"""Players who hold ranges, as `equity` takes them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import permutations

from engine_ext.bindings.spec import Variant
from engine_ext.cards.notation import card_numbers
from engine_ext.cards.range_notation import Holding, holdings_in
from tournament.errors import InputError


@dataclass(frozen=True)
class Ranges:
    """The holdings of each player who has a range, less those with a card that is gone."""

    holdings: dict[int, list[Holding]]
    renamings: list[tuple[int, ...]]  # Each order of the suits that changes nothing.

    @property
    def ways(self) -> int:
        """To give each player a holding, if no two could clash."""
        return math.prod(map(len, self.holdings.values()))


def range_in(name: str, cards: str | Iterable[str], variant: Variant) -> list[Holding] | None:
    """None for what is to be read as one hand's cards. Raises InputError."""
    try:
        text = cards if isinstance(cards, str) else " ".join(map(str, cards))
    except TypeError:
        return None
    try:
        if len(card_numbers(text)) <= 2:
            return None
        is_cards = True
    except ValueError:
        is_cards = False
    try:
        holdings = holdings_in(text)
    except ValueError as error:
        if is_cards or variant.hole_size != 2:
            return None
        raise InputError(f"{name}: {error}") from None
    if variant.hole_size == 2:
        return holdings
    if is_cards:
        return None
    raise InputError(f"{name} is a range, and only a game with two hole cards takes those.")


def _renamed(cards: Iterable[int], suits: Sequence[int]) -> frozenset[int]:
    return frozenset(card - card % 4 + suits[card % 4] for card in cards)


def ranges_of(
    named: Sequence[list[Holding] | None], known: Sequence[list[int]], variant: Variant
) -> Ranges:
    """`known` has each group of cards that is given. Raises InputError."""
    free = set(variant.deck).difference(*known)
    holdings = {
        player: [holding for holding in each if free.issuperset(holding)]
        for player, each in enumerate(named)
        if each is not None
    }
    for player in holdings:
        if not holdings[player]:
            raise InputError(
                f"each hand in the range of hands[{player}] has a card that is given elsewhere, "
                "or is not in the deck."
            )
    groups = [{frozenset(cards)} for cards in [free, *known]]
    groups += [set(map(frozenset, each)) for each in holdings.values()]
    renamings: list[tuple[int, ...]] = [
        suits
        for suits in (permutations(range(4)) if holdings else [(0, 1, 2, 3)])
        if all(_renamed(cards, suits) in group for group in groups for cards in group)
    ]
    return Ranges(holdings, renamings)
