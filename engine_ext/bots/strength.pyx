"""The betting of `tight`, `loose` and `equity`.

Strength is the share of the pot that a hand takes from one random hand. More opponents, and doubt
about those who bet, multiply the odds against it.
"""
from libc.stdint cimport uint32_t

from engine_ext.bots.classes cimport hand_class
from engine_ext.bots.native cimport Style, plain_move, raise_near
from engine_ext.bots.tables cimport TABLE_STREETS, Tables
from engine_ext.cards.bits cimport bit, highest_bit, lowest_bit
from engine_ext.cards.rng cimport below
from engine_ext.game.outlook cimport sampled_share
from engine_ext.game.rules cimport NO_LIMIT
from engine_ext.game.state cimport CALL, FOLD, Public, bet_of
from engine_ext.game.view cimport opponents_of
from engine_ext.ranking.equity cimport WHOLE_POT

cdef enum:                      # A short stack, in small bets.
    SHORT_IN_NO_LIMIT = 12
    SHORT_UNDER_LIMITS = 4


cdef inline int64_t lengthen_odds(int64_t chance, int64_t factor) noexcept nogil:
    """A chance, once the odds against it are multiplied by factor / ONE."""
    return chance * ONE // max(chance + (ONE - chance) * factor // ONE, 1)


cdef inline Move sized_raise(const Style* style, const Public* public) noexcept nogil:
    cdef int64_t total = public.high + part_of(public.pot + public.to_call, style.bet_size)
    if style.minds_short_stacks and 2 * total >= public.max_raise_to:
        if public.max_raise_to == bet_of(public, public.actor) + public.stack[public.actor]:
            total = public.max_raise_to  # What would be left is too little to fold.
    return raise_near(public, total)


cdef inline int64_t pot_if_all_call(const View* view) noexcept nogil:
    cdef const Public* public = view.public
    cdef int64_t reach = public.paid[view.seat] + public.to_call, pot = public.dead
    cdef uint32_t rest = public.seated
    cdef int seat
    while rest:
        seat = lowest_bit(rest)
        rest &= rest - 1
        pot += min(reach, public.paid[seat] + public.stack[seat] * (public.live >> seat & 1))
    return pot


cdef Move bet_on(
    int64_t strength, int64_t caution, const Style* style, const View* view, Memory* memory
) noexcept nogil:
    cdef const Public* public = view.public
    cdef int opponents = opponents_of(view)
    # Doubt grows with each doubling of the stake, and with each bet of this round.
    cdef int64_t stake = (public.paid[view.seat] + public.to_call) // view.rules.small_bet
    cdef int64_t pressure = highest_bit(stake | 1) + min(public.bets, 4)
    cdef int64_t doubt = ONE + caution * pressure // (1 if public.to_call else 4)
    if lengthen_odds(strength, doubt * (opponents + 2) // 3) >= style.value:
        return sized_raise(style, public)
    if not public.to_call:
        if public.round and below(&memory.stream, ONE) * opponents < style.bluff:
            return sized_raise(style, public)
        return plain_move(CALL)
    cdef int64_t share = lengthen_odds(strength, doubt * opponents)
    return plain_move(CALL if part_of(pot_if_all_call(view), share) >= public.to_call else FOLD)


cdef inline int64_t effective_stack(const View* view) noexcept nogil:
    """The most that the seat can lose in this hand, beyond its ante."""
    cdef const Public* public = view.public
    cdef uint32_t rest = public.live ^ bit(view.seat)
    cdef int64_t deepest = 0
    cdef int seat
    while rest:
        seat = lowest_bit(rest)
        rest &= rest - 1
        deepest = max(deepest, bet_of(public, seat) + public.stack[seat])
    return min(deepest, bet_of(public, view.seat) + public.stack[view.seat])


cdef inline bint is_short(const Style* style, const View* view) noexcept nogil:
    """Too short to play a later round, where one raise can get the stack in or nearly."""
    if not style.minds_short_stacks or view.public.round:
        return False
    cdef int bets = SHORT_IN_NO_LIMIT if view.rules.limit == NO_LIMIT else SHORT_UNDER_LIMITS
    return effective_stack(view) <= bets * view.rules.small_bet


cdef Move push_or_fold(const Style* style, const View* view, const Tables* tables) noexcept nogil:
    """The range widens with less to lose for the pot, and with fewer players to get past."""
    cdef const Public* public = view.public
    cdef int kind = hand_class(view), opponents = opponents_of(view)
    cdef int64_t stack = effective_stack(view), bet = bet_of(public, view.seat)
    cdef int64_t risk, share
    cdef Move push = raise_near(public, public.max_raise_to)
    if public.high <= view.rules.small_bet and bet + public.to_call < stack:
        risk = (stack - bet) * ONE // max(public.pot, 1) * opponents // 9
        if tables.better[kind] < lengthen_odds(ONE // 2, risk * (3 * ONE // 2 - style.play) // ONE):
            return push
        return plain_move(FOLD)
    # Against a raise, or a blind that takes the stack, the price decides. Each who is in counts.
    cdef int64_t reach = public.paid[view.seat] + stack - bet, pot = public.dead, rivals = 0
    cdef int seat
    for seat in range(public.seats):
        if seat != view.seat and public.live & bit(seat) and bet_of(public, seat) == public.high:
            rivals += 1
            pot += min(reach, public.paid[seat] + public.stack[seat])
        else:
            pot += reach if seat == view.seat else min(reach, public.paid[seat])
    risk = ONE * max(rivals, 1) * (3 if public.high > view.rules.small_bet else 2) // 2
    share = lengthen_odds(tables.strength[0][kind], risk)
    return push if part_of(pot, share) >= stack - bet else plain_move(FOLD)


cdef Move by_tables(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil:
    cdef const Tables* tables = <const Tables*>memory.tables
    cdef const Style* style = &strategy.style
    cdef const Public* public = view.public
    if is_short(style, view):
        return push_or_fold(style, view, tables)
    cdef int kind = hand_class(view)
    cdef int64_t played
    if public.round == 0 and (view.rules.blind_count or view.rules.bring_in):
        # `play` is for five opponents. The range widens as they fold.
        played = lengthen_odds(style.play, ONE * opponents_of(view) // 5)
        if public.bets <= 1:
            if tables.better[kind] < played * style.aggression // ONE:
                return sized_raise(style, public)
            return plain_move(CALL if tables.better[kind] < played else FOLD)
        if tables.better[kind] >= played and 3 * public.to_call > public.pot and (
            bet_of(public, view.seat) <= view.rules.small_bet
        ):
            return plain_move(FOLD)
    # A bet says little where hands run close together, as they do before the flop in Omaha.
    cdef int street = min(public.street, TABLE_STREETS - 1)
    cdef int64_t caution = style.caution * min(6 * tables.spread[street], <int>ONE) // ONE
    return bet_on(tables.strength[street][kind], caution, style, view, memory)


cdef Move by_sampling(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil:
    cdef int64_t samples = strategy.style.samples, share
    cdef uint32_t situation = (view.public.round + 1) << 8 | view.hole.count
    if is_short(&strategy.style, view):
        return push_or_fold(&strategy.style, view, <const Tables*>memory.tables)
    if memory.situation != situation:
        share = sampled_share(view, samples, memory.shared) * ONE // (samples * WHOLE_POT)
        memory.strength = lengthen_odds(share, ONE // opponents_of(view))
        memory.situation = situation
    return bet_on(memory.strength, strategy.style.caution, &strategy.style, view, memory)
