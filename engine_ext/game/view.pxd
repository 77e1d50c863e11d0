# What one seat may see. Nothing is copied, so a view is true only until the next move.
from libc.stdint cimport int64_t, uint32_t, uint64_t

from engine_ext.cards.bits cimport count_bits
from engine_ext.cards.card cimport Cards, clear_cards
from engine_ext.cards.rng cimport subkey
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Public
from engine_ext.ranking.equity cimport WHOLE_POT, Contest, Outcomes, sample_outcomes


cdef struct View:
    const Rules* rules
    const Public* public
    const Cards* hole
    int seat
    uint64_t luck               # The key of the seat's randomness. It tells nothing of the deck.


cdef inline void point_view(View* view, const Dealer* dealer, int seat) noexcept nogil:
    view.rules = &dealer.rules
    view.public = &dealer.hand.public
    view.hole = &dealer.hand.hole[seat]
    view.seat = seat


cdef inline uint64_t seat_luck(uint64_t deal_luck, int seat) noexcept nogil:
    return deal_luck + seat * 0xA0761D6478BD642FULL


cdef inline int opponents_of(const View* view) noexcept nogil:
    return count_bits(view.public.live & ~(<uint32_t>1 << view.seat))


cdef inline int64_t sampled_share(const View* view, int64_t samples) noexcept nogil:
    """The seat's pots, in WHOLE_POT, over showdowns against random hands of the live seats."""
    cdef Contest contest
    cdef Outcomes outcomes
    cdef int player
    contest.players = 1 + opponents_of(view)
    if contest.players == 1:
        return samples * WHOLE_POT
    contest.hole[0] = view.hole[0]
    for player in range(1, contest.players):
        clear_cards(&contest.hole[player])
    contest.board = view.public.board
    contest.hole_size = view.rules.hole_size
    contest.board_size = view.rules.board_size
    contest.unseen = view.rules.deck & ~view.hole.mask & ~view.public.board.mask
    sample_outcomes(
        &view.rules.ranking, &contest, subkey(view.luck, 1 + view.public.round), samples, &outcomes
    )
    return outcomes.share[0]
