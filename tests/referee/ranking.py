"""Brute-force rankers. Each returns a tuple that is larger for the better hand."""

from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement

from .cards import ACE, low_rank, rank, suited

(
    HIGH_CARD,
    PAIR,
    TWO_PAIR,
    TRIPS,
    STRAIGHT,
    FLUSH,
    FULL_HOUSE,
    QUADS,
    STRAIGHT_FLUSH,
    FIVE_OF_A_KIND,
) = range(10)

_BY_REPEATS = {
    (): HIGH_CARD,
    (2,): PAIR,
    (2, 2): TWO_PAIR,
    (3,): TRIPS,
    (3, 2): FULL_HOUSE,
    (4,): QUADS,
    (5,): FIVE_OF_A_KIND,
}


def high(cards, wild=(), lowest="2", flush_beats_full_house=False):
    """The best five as (category, deciding ranks...), ranks from 2 to 14.

    With fewer than five cards the tuple is shorter, which makes a missing card the lowest.
    """
    cards = list(cards)
    naturals = sorted((card for card in cards if card not in wild), key=rank)
    size = min(5, len(cards))
    # A wild can copy any natural card, so leaving one out never helps.
    wilds = min(size, len(cards) - len(naturals))
    return max(
        _best_filling(_ranks(kept), suited(kept), wilds, rank(lowest), flush_beats_full_house)
        for kept in combinations(naturals, size - wilds)
    )


def eight_or_better(cards, wild=()):
    """The best qualifying low, or None."""
    held = frozenset(low_rank(card) for card in cards if card not in wild)
    return _best_low(held, sum(card in wild for card in cards))


def ace_to_five(cards):
    """Razz's low. Hands of fewer than five cards compare with others of the same size."""
    ranks = sorted(low_rank(card) for card in cards)
    return _negated(min(_grouped(five) for five in combinations(ranks, min(5, len(ranks)))))


def deuce_to_seven(cards):
    cards = sorted(cards, key=rank)
    fives = combinations(cards, min(5, len(cards)))
    return _negated(min(_value(_ranks(five), suited(five), lowest=None) for five in fives))


def badugi(cards):
    return max(
        (size, *_negated(sorted(map(low_rank, kept), reverse=True)))
        for size in range(1, 5)
        for kept in combinations(cards, size)
        if len({card[0] for card in kept}) == len({card[1] for card in kept}) == size
    )


def without_kickers(value):
    """Cut a value from high() down to the combination alone."""
    deciding_ranks = {TWO_PAIR: 2, FLUSH: 5}.get(value[0], 1)
    return value[: 1 + deciding_ranks]


def _ranks(cards):
    return tuple(map(rank, cards))


def _negated(value):
    return tuple(-part for part in value)


@cache
def _best_low(held, wilds):
    lows = [low for low in combinations(range(8, 0, -1), 5) if len(set(low) - held) <= wilds]
    return _negated(min(lows)) if lows else None


@cache
def _best_filling(ranks, one_suit, wilds, lowest, flush_beats_full_house):
    """Try every rank for every wild. The wilds take the suit of the rest, if the rest share one."""
    swap = {FLUSH: FULL_HOUSE, FULL_HOUSE: FLUSH} if flush_beats_full_house else {}
    values = (
        _value(tuple(sorted(ranks + filling)), one_suit, lowest)
        for filling in combinations_with_replacement(range(lowest, ACE + 1), wilds)
    )
    return max((swap.get(value[0], value[0]), *value[1:]) for value in values)


def _value(ranks, one_suit, lowest):
    """Up to five ranks, ascending. The ace also plays just under `lowest`, unless that is None."""
    if len(set(ranks)) < 5:
        return _grouped(ranks)
    if ranks[4] - ranks[0] == 4:
        return (STRAIGHT_FLUSH if one_suit else STRAIGHT), ranks[4]
    if lowest is not None and ranks == (*range(lowest, lowest + 4), ACE):
        return (STRAIGHT_FLUSH if one_suit else STRAIGHT), ranks[3]
    return (FLUSH if one_suit else HIGH_CARD), *reversed(ranks)


@cache
def _grouped(ranks):
    """The value of up to five ranks when straights and flushes don't count."""
    groups = sorted(((count, r) for r, count in Counter(ranks).items()), reverse=True)
    repeats = tuple(count for count, _ in groups if count > 1)
    return _BY_REPEATS[repeats], *(r for _, r in groups)
