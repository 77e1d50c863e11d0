"""Equity, as one seat can judge it."""
from libc.stdint cimport uint32_t, uint64_t

from engine_ext.cards.bits cimport bit, count_bits, lowest_bit
from engine_ext.cards.card cimport MAX_HELD, MAX_SEATS
from engine_ext.cards.rng cimport subkey
from engine_ext.game.rules cimport Phase, Rules
from engine_ext.game.state cimport Public
from engine_ext.ranking.equity cimport WHOLE_POT, Contest
from engine_ext.ranking.shared_samples cimport sample_shares


cdef void fit_to_unseen(Contest* contest) noexcept nogil:
    """Where a full table would run out of cards, those owed the most get fewer."""
    cdef int player, owed, most, neediest = 0, total
    while True:
        total, most = contest.board_size - contest.board.count, 0
        for player in range(contest.players):
            owed = contest.hole_size[player] - contest.hole[player].count
            total += owed
            if owed >= most:
                most, neediest = owed, player
        if total <= count_bits(contest.unseen):
            return
        contest.hole_size[neediest] -= 1


cdef inline int final_size(const View* view, int seat) noexcept nogil:
    cdef int to_come = view.rules.phase[view.public.phase].cards_to_come
    return min(view.public.held[seat] + to_come, <int>MAX_HELD)


cdef int64_t sampled_share(const View* view, int64_t samples, SharedSamples* shared) noexcept nogil:
    cdef const Public* public = view.public
    cdef const Rules* rules = view.rules
    cdef const Phase* phase = &rules.phase[public.phase]
    cdef uint32_t others = public.live & ~bit(view.seat)
    cdef Contest contest
    cdef int64_t shares[MAX_SEATS]
    cdef int seat
    if not others:
        return samples * WHOLE_POT
    contest.players = 1
    contest.hole[0] = view.hole[0]
    contest.hole_size[0] = final_size(view, view.seat)
    contest.draws[0] = phase.draws_to_come
    while others:
        seat = lowest_bit(others)
        others &= others - 1
        # An opponent's hand is better than a random one for what it has let go, so it makes all
        # of its draws again, and where cards are passed it picks from as many as it was dealt.
        contest.hole[contest.players] = public.up[seat]
        contest.hole_size[contest.players] = max(
            final_size(view, seat), rules.hole_size * rules.passes_cards
        )
        contest.draws[contest.players] = rules.phase[0].draws_to_come
        contest.players += 1
    contest.board = public.board
    contest.board_size = max(rules.board_size, public.board.count)
    contest.wild = public.wild
    contest.unseen = rules.deck & ~(view.hole.mask | public.board.mask | public.exposed)
    fit_to_unseen(&contest)
    cdef uint64_t key = subkey(view.luck, 1 + public.round)
    sample_shares(shared, &rules.ranking, &contest, key, samples, shares)
    return shares[0]
