# Checking a hand down, many times, with the cards to come dealt afresh.
from libc.stdint cimport int64_t, uint64_t

from engine_ext.cards.deck cimport Deck
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Hand, Move

cdef enum:                      # In place of a move's kind.
    NO_MOVE = -1


cdef uint64_t cards_to_come(const Hand* hand, const Deck* deck, bint has_piles) noexcept nogil
# Give the cards that are yet to be rolled over new ones from the deck.
cdef void deal_piles_again(Dealer* dealer) noexcept nogil
# From `hand` and `deck` under the dealer's rules, after `move`. Sums each seat's final stacks.
cdef void play_out(
    const Dealer* dealer, const Hand* hand, const Deck* deck, Move move, uint64_t key,
    int64_t times, int64_t* stacks,
) noexcept nogil
