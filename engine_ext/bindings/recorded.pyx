"""A hand from a history, stepped by the same stepper, with what records need besides."""
cimport cython
from libc.stdint cimport int64_t

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.hand cimport Hand
from engine_ext.game.events cimport DEALT_BOARD, DEALT_DOWN, DEALT_UP, NO_SEAT, Entry
from engine_ext.game.phases.showdown cimport settle
from engine_ext.game.state cimport (
    BETTING, FOLD, RAISE, SHOWING, Move, Public, bet_of, leave_hand
)


@cython.auto_pickle(False)
cdef class RecordedHand(Hand):
    """A hand that is played from a record, in which the last seat has the button.

    Cards that the record does not give stay unknown.
    """

    def __init__(self, Game game not None, stacks, dict given, ante, dead, live, last_blind):
        self.set_up(game, stacks, len(stacks) - 1, given)
        self.script.is_record = self.dealer.rules.waits_for_shows = True
        self.setup.ante = ante
        self.setup.last_blind = last_blind
        for seat in range(len(stacks)):
            self.setup.dead[seat] = dead[seat]
            self.setup.live[seat] = live[seat]
        self.begin()

    def deals_since(self, size_t start):
        """Each card dealt since a mark, as its round and its seat or None; and the next mark."""
        cdef const Entry* entry
        cdef size_t index
        deals = []
        for index in range(start, self.dealer.log.count):
            entry = &self.dealer.log.entry[index]
            if entry.kind in (DEALT_DOWN, DEALT_UP, DEALT_BOARD):
                deals.append((entry.round, None if entry.seat == NO_SEAT else <object>entry.seat))
        return deals, self.dealer.log.count

    def concede(self):
        """Fold, even where checking is free."""
        if self.dealer.hand.public.decision != BETTING:
            raise ValueError("there is no bet to fold to")
        self.make(Move(FOLD, 0))

    def raise_for_less(self, int64_t total):
        """Raise by less than the rules ask, if that puts every opponent all in. Else False."""
        cdef const Public* public = &self.dealer.hand.public
        cdef int seat
        if not public.high < total < max(public.min_raise_to, public.big_raise_to):
            return False
        for seat in range(public.seats):
            if public.live >> seat & 1 and seat != public.actor:
                if bet_of(public, seat) + public.stack[seat] > total:
                    return False
        self.make(Move(RAISE, total))
        return True

    def show_down(self, mucked):
        """Pay the pots. Each is won as soon as all but one of its players have mucked."""
        cdef Public* public = &self.dealer.hand.public
        cdef int seat
        if public.decision != SHOWING:
            raise ValueError("the hand has not reached its showdown")
        for seat in mucked:
            if public.live >> seat & 1 and public.live != 1u << seat:
                leave_hand(public, seat)
        settle(&self.dealer)
