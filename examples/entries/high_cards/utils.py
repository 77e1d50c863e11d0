from collections.abc import Iterable


def has_high_card(cards: Iterable[str]) -> bool:
    return any(card[0] in "QKA" for card in cards)
