"""What a Python bot is shown."""
cimport cython
from libc.stdlib cimport free, malloc

from engine_ext.bindings.action_list cimport list_actions
from engine_ext.bindings.convert cimport (
    card_tuple, chip_tuple, event_tuple, rank_of, score_table, seat_tuple
)
from engine_ext.bindings.moves cimport action_of
from engine_ext.bots.choices cimport default_move
from engine_ext.cards.card cimport CARD_MASK, RANKS
from engine_ext.game.events cimport copy_log, free_log
from engine_ext.game.outlook cimport sampled_share
from engine_ext.game.state cimport bet_of, is_betting
from engine_ext.game.view cimport is_to_act, opponents_of
from engine_ext.game.view_key cimport key_text
from engine_ext.ranking.equity cimport WHOLE_POT

from operator import index

from engine_ext.bindings.values import DECISIONS

cdef enum:
    MAX_SAMPLES = 10_000_000


cdef tuple rank_tuple(int ranks):
    return tuple([rank + 2 for rank in range(RANKS) if ranks >> rank & 1])


@cython.no_gc
@cython.freelist(8)
@cython.auto_pickle(False)
cdef class SeatView:
    """A hand as one seat sees it. It stays true however long it is kept."""

    def __init__(self):
        raise TypeError("a view comes from a hand: use start_hand(...).view(seat)")

    def __dealloc__(self):
        if self.snapshot != NULL:
            free_log(&self.snapshot.log)
            free(self.snapshot)

    def __copy__(self):
        return self

    def __deepcopy__(self, _memo):
        return self

    def __reduce__(self):
        from engine_ext.bindings.view_codec import pack_view, unpack_view  # It imports this module.

        return unpack_view, (pack_view(self), self.game)

    cdef int keep(self) except -1:
        self.shared = NULL
        cdef Snapshot* snapshot = <Snapshot*>malloc(sizeof(Snapshot))
        if snapshot == NULL:
            raise MemoryError
        snapshot.public = self.view.public[0]
        snapshot.hole = self.view.hole[0]
        snapshot.log.entry = NULL
        self.snapshot = snapshot
        copy_log(&snapshot.log, self.log)
        self.view.public = &snapshot.public
        self.view.hole = &snapshot.hole
        self.log = &snapshot.log
        return 0

    @property
    def variant(self):
        """The game's name."""
        return self.game.variant.name

    @property
    def limit(self):
        """`fixed`, `spread`, `pot` or `no_limit`."""
        return self.game.stakes.limit

    @property
    def small_bet(self):
        """The least bet of the first round, which is the big blind where there is one."""
        return self.view.rules.small_bet

    @property
    def blinds(self):
        """The small blind, the big one and any straddles; or the button's one; or none."""
        return self.game.stakes.blinds

    @property
    def ante(self):
        """Each player's, or the big blind's alone where that player pays it."""
        return self.view.rules.ante

    @property
    def players(self):
        """By seat, a number that stays with a player as others come and go."""
        return tuple(range(self.seats)) if self.company is None else self.company[0]

    @property
    def event(self):
        """In a sit-and-go or a multi-table event, how it stands; else None."""
        return None if self.company is None else self.company[1]

    @property
    def match_length(self):
        """How many hands this seating of the match has. None in an event."""
        return self.match_hands or None

    def icm(self, stacks=None):
        """By seat, the prize that it could expect with these stacks, in buy-ins.

        By default they are the stacks that the hand began with. Other tables stay as they are.
        """
        from engine_ext.bindings.icm import table_values  # NumPy is slow to import.

        if self.event is None:
            raise ValueError("icm needs prizes: play format=sit_and_go or format=multi_table")
        return table_values(self.event, self.players, stacks)

    @property
    def seat(self):
        """One's own seat, counted clockwise from 0."""
        return self.view.seat

    @property
    def seats(self):
        """How many players were dealt in."""
        return self.view.public.seats

    @property
    def button(self):
        """The seat with the button."""
        return self.view.public.button

    @property
    def hole(self):
        """All of one's own cards, face down or up, in the order that they came."""
        return card_tuple(self.view.hole)

    @property
    def board(self):
        """The cards common to all."""
        return card_tuple(&self.view.public.board)

    @property
    def up_cards(self):
        """The cards that each seat has face up."""
        return tuple([card_tuple(&self.view.public.up[seat]) for seat in range(self.seats)])

    @property
    def card_counts(self):
        """How many cards each seat holds."""
        return tuple([self.view.public.held[seat] for seat in range(self.seats)])

    @property
    def wild_cards(self):
        """Those of one's own cards that are wild now."""
        return tuple([
            card for place, card in enumerate(self.hole)
            if self.view.public.wild & CARD_MASK[self.view.hole.card[place]]
        ])

    @property
    def wild_ranks(self):
        """The ranks that are always wild, from 2 to 14."""
        return rank_tuple(self.view.public.wild_ranks)

    @property
    def fatal_ranks(self):
        """The ranks that are wild if dealt down, and put their holder out if dealt up."""
        return rank_tuple(self.view.public.fatal_ranks)

    @property
    def stacks(self):
        """The chips that each seat has left."""
        return chip_tuple(self.view.public.stack, self.view.public.seats)

    @property
    def live(self):
        """The seats still in the hand."""
        return seat_tuple(self.view.public.live)

    @property
    def history(self):
        """Every public event of the hand so far."""
        return event_tuple(self.log, self.view.seat)

    def describe(self):
        """The rules, the hand so far and any legal answers, as plain text for a prompt."""
        from engine_ext.bindings.view_text import describe  # That module imports this one.

        return describe(self, self.game, self.company is not None)

    def rank_hand(self):
        """The best hand that one holds now. In a split game, for the high half."""
        cdef const View* view = &self.view
        return rank_of(&view.rules.ranking, 0, view.hole, &view.public.board, view.public.wild)


@cython.final
@cython.no_gc
@cython.auto_pickle(False)
cdef class Observation(SeatView):
    """What a bot knows when it must decide."""

    @property
    def decision(self):
        """What is asked: `bet`, `bring_in`, `open`, `draw`, `discard`, `pass`, `arrange`, `swap`.

        None if it is not this seat's turn.
        """
        return DECISIONS[self.view.public.decision * is_to_act(&self.view)]

    @property
    def to_choose(self):
        """How many cards must be discarded or passed, else 0."""
        is_asked = is_to_act(&self.view) and not is_betting(self.view.public)
        return self.view.public.to_choose if is_asked else 0

    @property
    def round(self):
        """The betting round, from 0."""
        return self.view.public.round

    @property
    def pot(self):
        """All chips put in so far, this round's bets too."""
        return self.view.public.pot

    @property
    def bets(self):
        """What each seat has put in during this round."""
        cdef int64_t bets[MAX_SEATS]
        cdef int seat
        for seat in range(self.view.public.seats):
            bets[seat] = bet_of(self.view.public, seat)
        return chip_tuple(bets, self.view.public.seats)

    @property
    def opponents(self):
        """How many others are still in the hand."""
        return opponents_of(&self.view)

    @property
    def to_call(self):
        """The chips that a call would add: 0 for a check, and never more than one's stack."""
        return self.view.public.to_call * is_to_act(&self.view)

    @property
    def can_raise(self):
        """Whether a bet or raise is legal."""
        return is_to_act(&self.view) and self.view.public.max_raise_to > 0

    @property
    def min_raise_to(self):
        """The least legal total for `Action.raise_to`, or 0 if there is none."""
        return self.view.public.min_raise_to * is_to_act(&self.view)

    @property
    def max_raise_to(self):
        """The greatest legal total for `Action.raise_to`, or 0 if there is none."""
        return self.view.public.max_raise_to * is_to_act(&self.view)

    @property
    def big_raise_to(self):
        """The total of a raise at the big size, where an open pair allows one too; else 0."""
        return self.view.public.big_raise_to * is_to_act(&self.view)

    @property
    def key(self):
        """Text that two views share just when their seats know the same about the hand.

        Seats are counted from the button, and cards that came together have no order.
        """
        name, stakes = self.game.variant.name, self.game.stakes
        table = f"{name} {stakes.limit} {stakes.small_bet} {stakes.ante}"
        for blind in stakes.blinds:
            table = f"{table} {blind}"
        return f"{table} {key_text(&self.view, self.log)}"

    def actions(self):
        """Every legal action, or none out of turn. Raises ValueError if there are over 10,000."""
        return list_actions(&self.view)

    def default_action(self):
        """A sound answer that spends no chip that it need not. For a bet, it checks or folds."""
        if not is_to_act(&self.view):
            raise ValueError(f"seat {self.view.seat} is not to act")
        return action_of(default_move(&self.view), &self.view)

    def equity(self, int64_t samples=200):
        """One's share of the pot at a showdown, if the others' hidden cards are random.

        It is sampled, and within a betting round the same question gets the same answer.
        """
        if not 0 < samples <= MAX_SAMPLES:
            raise ValueError(f"samples must be from 1 to {MAX_SAMPLES:,}, not {samples}")
        if not self.view.rules.small_bet:
            raise ValueError(f"{self.variant} has no pot, and so no equity")
        if not self.view.public.live >> self.view.seat & 1:
            return 0.0
        return sampled_share(&self.view, samples, self.shared) / <double>(samples * WHOLE_POT)

    def sample_hand(self, seed=None, *, hole=()):
        """A playable copy of the hand, with each card that this seat cannot see drawn afresh.

        Without a `seed`, each call gives another, and a run still repeats. `hole` fixes other
        seats' hidden cards: it is a list by seat, or a dict from seats to cards.
        """
        from engine_ext.bindings.sampling import sample_hand  # A Hand gives Observations.

        self.samples += 1
        return sample_hand(self, -self.samples if seed is None else index(seed) % 2**63, hole)

    def __repr__(self):
        return (
            f"Observation(seat={self.seat}, hole={self.hole}, board={self.board}, pot={self.pot}, "
            f"to_call={self.to_call}, stacks={self.stacks})"
        )


@cython.final
@cython.no_gc
@cython.auto_pickle(False)
cdef class HandResult(SeatView):
    """What a bot knows when a hand has ended."""

    @property
    def payouts(self):
        """What each seat won in this hand, less what it put in."""
        return tuple([
            self.view.public.stack[seat] - self.started_with[seat]
            for seat in range(self.view.public.seats)
        ])

    @property
    def scores(self):
        """In Chinese poker, the points that each seat took from each other; else None."""
        return score_table(self.view.public, self.view.rules)

    @property
    def shown(self):
        """The cards of each seat that showed them."""
        return {event.seat: event.cards for event in self.history if event.kind == "show"}

    def __repr__(self):
        return f"HandResult(seat={self.seat}, payouts={self.payouts}, shown={self.shown})"
