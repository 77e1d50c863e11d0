"""All-in protection, for a player whose clock has run out."""
from engine_ext.cards.bits cimport bit
from engine_ext.game.betting cimport apply_bet, close_round, offer_bet
from engine_ext.game.dealer cimport note
from engine_ext.game.events cimport PROTECTED
from engine_ext.game.state cimport BRINGING_IN, CALL, OPENING, Move, Public
from engine_ext.game.stepper cimport run_phases


cdef int64_t protect_actor(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat = public.actor
    if public.decision == BRINGING_IN:  # It is forced, like a blind.
        apply_bet(dealer, Move(CALL, 0))
    cdef int64_t held_back = public.stack[seat]
    note(dealer, PROTECTED, seat, held_back)
    public.stack[seat] = 0
    public.active &= ~bit(seat)
    public.waiting &= ~bit(seat)
    if public.decision != OPENING:
        if offer_bet(dealer):
            return held_back
        close_round(dealer)
    run_phases(dealer)
    return held_back
