"""Ranking and equity for cards given from Python, already checked."""
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine_ext.bindings.convert cimport rank_of
from engine_ext.bindings.game cimport Game
from engine_ext.cards.card cimport (
    CARD_MASK, CARDS, MAX_HELD, Cards, add_card, cards_of_ranks, clear_cards
)
from engine_ext.ranking.equity cimport WHOLE_POT, Contest, Outcomes, all_outcomes, sample_outcomes
from engine_ext.ranking.ranges cimport Ranges, all_range_outcomes, sample_range_outcomes
from engine_ext.ranking.value cimport Ranking, hand_value

from engine_ext.bindings.values import Equity


cdef int read_cards(Cards* cards, numbers) except -1:
    if len(numbers) > MAX_HELD:
        raise ValueError(f"a hand holds at most {MAX_HELD} cards")
    clear_cards(cards)
    for card in numbers:
        add_card(cards, card)
    return 0


cdef uint64_t mask_of(numbers) except? 1:
    cdef uint64_t mask = 0
    for card in numbers:
        mask |= CARD_MASK[card]
    return mask


def rank_cards(Game game not None, int half, hole, board, wild):
    cdef Cards own, shared
    read_cards(&own, hole)
    read_cards(&shared, board)
    return rank_of(&game.rules.ranking, half, &own, &shared, mask_of(wild))


cdef int read_ranges(Ranges* ranges, dict holdings, renamings) except -1:
    memset(ranges.size, 0, sizeof(ranges.size))
    for player, listed in holdings.items():
        ranges.size[player] = len(listed)
        for index, holding in enumerate(listed):
            ranges.holding[player][index] = holding
    ranges.renamings = len(renamings)
    for index, suits in enumerate(renamings):
        ranges.suit_for[index] = suits
    return 0


def compute_equity(
    Game game not None, holes, board, dead, int64_t samples, uint64_t key, dict holdings, renamings
):
    """Each player's Equity: over every deal if `samples` is 0. None if ranges leave no deal."""
    cdef bint has_ranges = bool(holdings)
    cdef Ranges ranges
    cdef Contest contest
    cdef Outcomes out
    memset(&contest, 0, sizeof(Contest))
    read_cards(&contest.board, board)
    contest.players = len(holes)
    contest.wild = cards_of_ranks(game.rules.wild_ranks)
    contest.board_size = game.rules.board_size
    contest.unseen = game.rules.deck & ~contest.board.mask & ~mask_of(dead)
    for player, hole in enumerate(holes):
        read_cards(&contest.hole[player], hole)
        contest.unseen &= ~contest.hole[player].mask
        contest.hole_size[player] = game.rules.hole_size
    read_ranges(&ranges, holdings, renamings)
    with nogil:
        if has_ranges and samples:
            sample_range_outcomes(&game.rules.ranking, &contest, &ranges, key, samples, &out)
        elif has_ranges:
            all_range_outcomes(&game.rules.ranking, &contest, &ranges, &out)
        elif samples:
            sample_outcomes(&game.rules.ranking, &contest, key, samples, &out)
        else:
            all_outcomes(&game.rules.ranking, &contest, &out)
    if not out.count:
        return None
    return [
        Equity(
            out.share[seat] / <double>(out.count * WHOLE_POT),
            out.wins[seat],
            out.ties[seat],
            out.count - out.wins[seat] - out.ties[seat],
            out.count,
        )
        for seat in range(contest.players)
    ]


cdef void count_hands(
    const Ranking* ranking, int half, const Cards* held, const Cards* board,
    uint64_t deck, int least, int more, int64_t* counts,
) noexcept nogil:
    cdef Cards larger
    cdef int card
    for card in range(least, CARDS):
        if deck & CARD_MASK[card]:
            larger = held[0]
            add_card(&larger, card)
            if more == 1:
                counts[hand_value(ranking, half, &larger, board, 0)] += 1
            else:
                count_hands(ranking, half, &larger, board, deck, card + 1, more - 1, counts)


def census(Game game not None, int half, int size):
    """How many hands of `size` cards have each value: the evaluators' proof."""
    cdef size_t value, values = 1 << 24
    cdef int64_t* counts = <int64_t*>PyMem_Calloc(values, sizeof(int64_t))
    cdef Cards none
    if counts == NULL:
        raise MemoryError
    try:
        clear_cards(&none)
        count_hands(&game.rules.ranking, half, &none, &none, game.rules.deck, 0, size, counts)
        return {value: counts[value] for value in range(values) if counts[value]}
    finally:
        PyMem_Free(counts)
