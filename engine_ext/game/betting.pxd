# A round of betting, under any limit structure.
from libc.stdint cimport int64_t, uint32_t

from engine_ext.cards.bits cimport bit, lowest_bit, rarely, several
from engine_ext.game.dealer cimport Dealer, note
from engine_ext.game.events cimport BROUGHT_IN, CALLED, CHECKED, FOLDED, OPENED, RAISED, RETURNED
from engine_ext.game.opener cimport choose_opener
from engine_ext.game.rules cimport (
    BY_POSITION, FIXED_LIMIT, NO_LIMIT, POT_LIMIT, Phase, Rules
)
from engine_ext.game.state cimport (
    BETTING, BRINGING_IN, CALL, FOLD, RAISE, Move, Public, leave_hand, seat_after, take_chips
)

cdef enum:
    ACPC_ROUND_ACTIONS = 64


cdef inline void open_round(Dealer* dealer, const Phase* phase) noexcept nogil:
    """Start a round. Blinds already posted are its bet, and settle who opens."""
    cdef Public* public = &dealer.hand.public
    cdef const Rules* rules = &dealer.rules
    cdef bint heads_up = not several(public.live & (public.live - 1))
    public.actor = public.last_blind if public.high else public.button
    public.street = phase.street
    public.completing = False
    public.big_size = public.big_raise_to = 0
    if phase.opener != BY_POSITION:
        choose_opener(dealer, phase)
    public.full_bet = 0 if public.completing else public.high
    public.bets = public.full_bet != 0
    public.max_bets = rules.max_bets_heads_up if heads_up else rules.max_bets
    if rules.limit == FIXED_LIMIT:
        public.raise_size = phase.min_bet
        public.reopening = (phase.min_bet + 1) >> 1
    else:
        public.raise_size = max(phase.min_bet, min(public.high, rules.max_bet))
        public.reopening = public.raise_size
    public.waiting = public.active
    public.acted = public.barred = public.actions = 0
    if several(public.active):
        public.first_to_show = seat_after(public.active, public.actor)


cdef inline void open_round_at(Dealer* dealer, const Phase* phase, int seat) noexcept nogil:
    """Start a round that opens to the left of `seat`."""
    open_round(dealer, phase)
    dealer.hand.public.actor = seat


cdef inline bint covers_everyone(const Public* public, int seat) noexcept nogil:
    cdef uint32_t rest = public.live
    cdef int64_t most = 0
    while rest:
        most = max(most, public.paid[lowest_bit(rest)])
        rest &= rest - 1
    return public.paid[seat] == most


cdef inline int64_t limited_raise(
    Public* public, const Rules* rules, int64_t owed, int64_t reach
) noexcept nogil:
    """The most that the limit allows. An open pair's other size is offered too."""
    cdef int64_t least = public.full_bet + public.raise_size
    if rules.limit == FIXED_LIMIT:
        if rarely(public.big_size != 0):
            public.big_raise_to = min(public.full_bet + public.big_size, reach) * (reach > least)
        return least
    if rules.limit == POT_LIMIT:
        return max(least, public.high + public.pot + owed)
    return public.full_bet + rules.max_bet


cdef inline bint offer_bet(Dealer* dealer) noexcept nogil:
    """Give the turn to the next seat, with its legal actions. False if the round is over."""
    cdef Public* public = &dealer.hand.public
    cdef const Rules* rules = &dealer.rules
    if not public.waiting:
        return False
    cdef int seat = seat_after(public.waiting, public.actor)
    cdef bint alone = public.active == bit(seat)
    if alone:
        if covers_everyone(public, seat):
            return False
        if not public.acted:    # Nobody else could act in this round.
            public.first_to_show = seat

    cdef int64_t bet = public.paid[seat] - public.base, all_in = bet + public.stack[seat]
    cdef int64_t owed = public.high - bet
    # The most that the seat can raise to: 0 if it may not. Arithmetic beats a branch on that.
    cdef int64_t reach = all_in * ((all_in > public.high) & (public.bets < public.max_bets))
    cdef uint32_t closed = public.barred | public.acted * (owed < public.reopening)
    if alone or rarely(closed >> seat & 1):
        reach = 0
    cdef int64_t least = public.full_bet + public.raise_size, most = reach
    if rules.limit != NO_LIMIT:
        most = min(limited_raise(public, rules, owed, reach), reach)
    public.decision = BETTING
    public.actor = seat
    public.to_call = min(owed, all_in - bet)
    public.min_raise_to = min(least, reach)
    public.max_raise_to = most
    return True


cdef inline void offer_bring_in(Public* public) noexcept nogil:
    """Narrow a round's first offer to the bring-in or one small bet, whatever the limit."""
    public.decision = BRINGING_IN
    public.min_raise_to = public.max_raise_to = public.min_raise_to * public.completing


cdef inline bint is_legal_bet(const Public* public, Move move) noexcept nogil:
    if move.kind == RAISE:
        return move.amount > 0 and (
            public.min_raise_to <= move.amount <= public.max_raise_to
            or move.amount == public.big_raise_to
        )
    return move.kind == CALL or move.kind == FOLD


cdef inline void raise_fixed(Public* public, int64_t total) noexcept nogil:
    """Half a raise counts as a full one. Less leaves the bet to be completed."""
    cdef int64_t increase = total - public.full_bet
    if increase >= public.reopening:
        if total - public.high >= public.reopening or public.completing:
            public.acted = 0
        public.full_bet = total
        public.bets += 1
        public.completing = False
    if total == public.big_raise_to and 2 * increase >= public.big_size:
        public.raise_size = public.big_size
        public.reopening = (public.big_size + 1) >> 1
        public.big_size = public.big_raise_to = 0


cdef inline void raise_unfixed(Public* public, int64_t total, bint reopens) noexcept nogil:
    cdef int64_t increase = total - public.full_bet
    if increase >= public.raise_size:
        public.raise_size = public.reopening = increase
        public.bets += 1
        public.acted = 0
    elif reopens:
        public.raise_size = public.reopening = max(increase, public.raise_size - increase)
        public.bets += 1
        public.acted = 0
    public.full_bet = total
    public.completing = False


cdef inline void raise_bet(Dealer* dealer, int seat, int64_t total) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    if rarely(dealer.log.enabled):
        note(dealer, RAISED if public.high and not public.completing else OPENED, seat, total)
    public.paid[seat] += take_chips(public, seat, public.base + total - public.paid[seat])
    if dealer.rules.limit == FIXED_LIMIT:
        raise_fixed(public, total)
    else:
        raise_unfixed(public, total, dealer.rules.is_acpc)
    public.high = total
    public.waiting = public.active
    public.first_to_show = seat


cdef inline bint faces_bet(const Public* public) noexcept nogil:
    return (public.to_call != 0) & (public.decision == BETTING)


cdef inline Move as_meant(const Public* public, Move move) noexcept nogil:
    """A bot's fold is a check where that is free, and posts a bring-in that is due."""
    return Move(max(move.kind, <int64_t>(not faces_bet(public))), move.amount)


cdef inline int kind_of_call(const Public* public) noexcept nogil:
    if not public.to_call:
        return CHECKED
    return CALLED if public.decision == BETTING else BROUGHT_IN


cdef inline void apply_bet(Dealer* dealer, Move move) noexcept nogil:
    """Carry out a legal move."""
    cdef Public* public = &dealer.hand.public
    cdef int seat = public.actor
    if move.kind == RAISE:
        raise_bet(dealer, seat, move.amount)
    elif move.kind == CALL:
        if rarely(dealer.log.enabled):
            note(dealer, kind_of_call(public), seat, public.to_call)
        if public.to_call:
            public.paid[seat] += take_chips(public, seat, public.to_call)
        elif rarely(not dealer.rules.check_raise):
            public.barred |= bit(seat)
    else:
        note(dealer, FOLDED, seat, 0)
        leave_hand(public, seat)
        if not several(public.live):
            public.waiting = 0
    public.waiting &= ~bit(seat)
    public.acted |= bit(seat)
    if rarely(dealer.rules.is_acpc):
        public.actions += 1
        public.max_bets *= public.actions + public.seats <= ACPC_ROUND_ACTIONS


cdef inline void return_uncalled(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int64_t most = 0, second = 0, paid
    cdef int seat, bettor = 0
    for seat in range(public.seats):
        paid = public.paid[seat]
        bettor = seat if paid > most else bettor
        second = max(second, min(paid, most))
        most = max(most, paid)
    public.paid[bettor] = public.base = second
    public.stack[bettor] += most - second
    public.pot -= most - second
    if dealer.log.enabled and most > second:
        note(dealer, RETURNED, bettor, most - second)


cdef inline void collect_bets(Dealer* dealer, int64_t high) noexcept nogil:
    if several(dealer.hand.public.active):
        dealer.hand.public.base += high
    elif high:
        return_uncalled(dealer)


cdef inline void close_round(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    collect_bets(dealer, public.high)
    public.last_high = public.high
    public.high = 0
    public.round += 1
