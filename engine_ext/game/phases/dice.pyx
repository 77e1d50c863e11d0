"""Each player in turn may open a betting round, then rolls a die and passes that many cards."""
from engine_ext.cards.bits cimport bit, lowest_bit, several
from engine_ext.cards.card cimport add_card
from engine_ext.cards.rng cimport Stream, below, subkey
from engine_ext.game.betting cimport offer_bet, open_round_at
from engine_ext.game.dealer cimport TO_DICE, note
from engine_ext.game.events cimport PASSED, ROLLED
from engine_ext.game.phases.drawing cimport give_up
from engine_ext.game.state cimport (
    OPENING, PASSING, Public, ask, next_pending, seat_after, start_orbit
)
from engine_ext.game.stock cimport UNSCRIPTED, scripted

cdef enum:                      # Steps.
    NEXT_PLAYER = 1
    TO_ROLL = 2


cdef int roll(Dealer* dealer, int seat) noexcept nogil:
    """Each seat has its own stream, so that its roll does not depend on who folded."""
    cdef Stream stream = Stream(subkey(~dealer.deck.key, dealer.hand.public.phase << 4 | seat))
    cdef int pips = scripted(dealer, TO_DICE)
    return 1 + below(&stream, 6) if pips == UNSCRIPTED else pips


cdef bint play_dice(Dealer* dealer, const Phase* phase) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int pips
    if not public.step:
        start_orbit(public)
    while public.pending or public.step == TO_ROLL:
        if public.step == NEXT_PLAYER:
            public.step = TO_ROLL
            if public.active & bit(next_pending(public)) and several(public.active):
                open_round_at(dealer, phase, public.turn - 1)
                offer_bet(dealer)
                public.decision = OPENING
                return True
        public.step = NEXT_PLAYER
        if public.live & bit(public.turn):
            pips = roll(dealer, public.turn)
            note(dealer, ROLLED, public.turn, pips)
            ask(public, PASSING, public.turn, pips)
            return True
    return False


cdef void apply_pass(Dealer* dealer, uint32_t places) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int receiver = seat_after(public.live, public.actor)
    cdef uint32_t rest = places
    while rest:
        add_card(&dealer.hand.hole[receiver], dealer.hand.hole[public.actor].card[lowest_bit(rest)])
        public.held[receiver] += 1
        rest &= rest - 1
    give_up(dealer, PASSED, places)
