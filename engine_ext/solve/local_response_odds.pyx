"""How one hand of two cards fares against each other."""
cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from engine_ext.cards.card cimport CARD_MASK, add_card, clear_cards
from engine_ext.cards.deck cimport Deck, fill_deck, pull_cards
from engine_ext.cards.rng cimport scramble
from engine_ext.ranking.value cimport Ranking, hand_value

cdef enum:                      # The boards that are sampled. A last card is tried in every way.
    BOARDS = 256
    BOARDS_BEFORE_THE_FLOP = 4096


cdef struct Scores:
    uint32_t points[MAX_HOLDINGS]   # Two for a win, and one for a tie.
    uint32_t boards[MAX_HOLDINGS]


cdef inline void score_board(
    Holdings holdings, const Cards* hole, const Cards* board, Scores* scores
) noexcept:
    cdef const Ranking* ranking = &holdings.game.rules.ranking
    cdef uint32_t own = hand_value(ranking, 0, hole, board, 0), other
    cdef uint64_t used = hole.mask | board.mask
    cdef int index
    for index in range(holdings.count):
        if not holdings.cards[index].mask & used:
            other = hand_value(ranking, 0, &holdings.cards[index], board, 0)
            scores.points[index] += (own > other) + (own >= other)
            scores.boards[index] += 1


cdef void deal_boards(
    Holdings holdings, const Cards* hole, const Cards* board, uint64_t key, int boards,
    float* shares,
) noexcept:
    cdef int missing = holdings.game.rules.board_size - board.count, index
    cdef Scores scores
    cdef Cards whole
    cdef Deck deck
    memset(&scores, 0, sizeof(scores))
    fill_deck(&deck, holdings.game.rules.deck & ~(hole.mask | board.mask))
    deck.stream.state = key
    for index in range(1 if missing == 0 else deck.left if missing == 1 else boards):
        whole = board[0]
        if missing == 1:
            add_card(&whole, deck.card[index])
        else:
            pull_cards(deck.card, deck.left, &deck.stream, &whole, missing)
        score_board(holdings, hole, &whole, &scores)
    for index in range(holdings.count):
        shares[index] = scores.points[index] / (2.0 * max(scores.boards[index], 1u))


cdef void rename_suits(const Cards* hole, int* suit_for) noexcept:
    """New names, by which the higher card is a club, and another suit of the hand is diamonds."""
    cdef int high = max(hole.card[0], hole.card[1]), low = min(hole.card[0], hole.card[1])
    cdef int suit, named = 0
    for suit in range(4):
        suit_for[suit] = -1
    for suit in (high & 3, low & 3, 0, 1, 2, 3):
        if suit_for[suit] < 0:
            suit_for[suit], named = named, named + 1


cdef inline int renamed(Holdings holdings, const Cards* cards, const int* suit_for) noexcept:
    cdef int first = cards.card[0], second = cards.card[1]
    return holdings.number[first & ~3 | suit_for[first & 3]][second & ~3 | suit_for[second & 3]]


@cython.final
@cython.auto_pickle(False)
cdef class Holdings:
    """Every two cards that a seat can be dealt in a game."""

    def __init__(self, Game game not None):
        cdef int first, second
        self.game, self.count, self.before_the_flop = game, 0, {}
        self.has_all_suits = game.variant.suits.bit_count() == 4
        for first in range(CARDS):
            for second in range(first):
                if game.rules.deck & CARD_MASK[first] and game.rules.deck & CARD_MASK[second]:
                    clear_cards(&self.cards[self.count])
                    add_card(&self.cards[self.count], first)
                    add_card(&self.cards[self.count], second)
                    self.number[first][second] = self.number[second][first] = self.count
                    self.count += 1

    cdef int find_shares(
        self, const Cards* hole, const Cards* board, uint64_t key, float* shares
    ) except -1:
        cdef int suit_for[4]
        cdef int own, index
        if board.count:
            deal_boards(self, hole, board, key, BOARDS, shares)
            return 0
        # Holdings that differ only in the names of their suits share one set of samples.
        suit_for[:] = [0, 1, 2, 3]
        if self.has_all_suits:
            rename_suits(hole, suit_for)
        own = renamed(self, hole, suit_for)
        if own not in self.before_the_flop:
            hole = &self.cards[own]
            deal_boards(self, hole, board, scramble(own), BOARDS_BEFORE_THE_FLOP, shares)
            self.before_the_flop[own] = (<char*>shares)[:self.count * sizeof(float)]
        cdef bytes kept = self.before_the_flop[own]
        cdef const float* known = <const float*><const char*>kept
        for index in range(self.count):
            shares[index] = known[renamed(self, &self.cards[index], suit_for)]
        return 0
