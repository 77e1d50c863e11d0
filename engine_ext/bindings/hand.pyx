"""One hand, stepped from Python."""
cimport cython
from libc.math cimport INFINITY

from engine_ext.bindings.convert cimport card_tuple, chip_tuple, event_tuple, score_table
from engine_ext.bindings.moves cimport move_of, refusal
from engine_ext.bindings.observation cimport Observation, point_at
from engine_ext.cards.bits cimport bit
from engine_ext.cards.card cimport CARD_MASK, CARDS, MAX_SEATS
from engine_ext.cards.deck cimport fill_deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.betting cimport as_meant
from engine_ext.game.dealer cimport TO_BOARD, TO_DICE, TO_TURN
from engine_ext.game.events cimport NO_SEAT, free_log
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.state cimport HAND_OVER
from engine_ext.game.stepper cimport apply_move, begin_hand, is_legal
from engine_ext.game.view cimport View, point_view, seat_luck

from engine_ext.bindings.values import DECISIONS, IllegalAction, LegalActions

cdef dict PLACES = {"board": TO_BOARD, "turned": TO_TURN, "dice": TO_DICE}


@cython.auto_pickle(False)
cdef class Hand:
    """A hand in progress, with every card in sight. Get one from `start_hand`."""

    def __init__(self, Game game not None, stacks, int button, keys, dict given):
        self.set_up(game, stacks, button, given)
        shuffle_deck(&self.dealer.deck, subkey(keys[0], 0))
        self.luck = subkey(keys[1], 0)
        assign_posts(&self.dealer.rules, &self.setup)
        self.begin()

    cdef int set_up(self, Game game, stacks, int button, dict given) except -1:
        """`given` has the cards for a seat, for "board" or for "turned", and rolls for "dice"."""
        cdef uint64_t unused = game.rules.deck
        if not 2 <= len(stacks) <= MAX_SEATS or not 0 <= button < len(stacks):
            raise ValueError("the seats or the button are out of range")
        self.game = game
        self.dealer.rules = game.rules
        self.dealer.log.enabled = True
        self.dealer.script = &self.script
        for name, cards in given.items():
            place = PLACES.get(name, name)
            self.script.count[place] = min(len(cards), CARDS)
            for index, card in enumerate(cards[:CARDS]):
                self.script.card[place][index] = card
                if name != "dice":
                    unused &= ~CARD_MASK[card]
        fill_deck(&self.dealer.deck, unused)
        self.setup.seats = len(stacks)
        self.setup.seated = bit(len(stacks)) - 1
        self.setup.button = button
        for seat, stack in enumerate(stacks):
            self.setup.stack[seat] = stack
        return 0

    cdef void begin(self) noexcept:
        begin_hand(&self.dealer, &self.setup)

    cdef void make(self, Move move) noexcept:
        apply_move(&self.dealer, move)

    def __dealloc__(self):
        free_log(&self.dealer.log)

    @property
    def is_over(self):
        """Whether the pots have been paid."""
        return self.dealer.hand.public.decision == HAND_OVER

    @property
    def actor(self):
        """The seat to act, or None once the hand is over."""
        return None if self.is_over else self.dealer.hand.public.actor

    @property
    def decision(self):
        """What the seat to act is asked, as in `Observation.decision`."""
        return DECISIONS[self.dealer.hand.public.decision]

    @property
    def scores(self):
        """In Chinese poker, the points that each seat took from each other; else None."""
        return score_table(&self.dealer.hand.public, &self.dealer.rules)

    @property
    def pot(self):
        """The chips in the middle, this round's bets too."""
        return 0 if self.is_over else self.dealer.hand.public.pot

    @property
    def stacks(self):
        """The chips that each seat has now."""
        return chip_tuple(self.dealer.hand.public.stack, self.setup.seats)

    @property
    def payouts(self):
        """What each seat won, less what it put in; None until the hand is over."""
        if not self.is_over:
            return None
        return tuple([stack - self.setup.stack[seat] for seat, stack in enumerate(self.stacks)])

    @property
    def hole(self):
        """Each seat's cards."""
        return tuple([card_tuple(&self.dealer.hand.hole[seat]) for seat in range(self.setup.seats)])

    @property
    def board(self):
        """The cards common to all."""
        return card_tuple(&self.dealer.hand.public.board)

    @property
    def history(self):
        """Every event so far, with the cards dealt face down."""
        return event_tuple(&self.dealer.log, NO_SEAT)

    def legal_actions(self):
        """The bets open to the seat to act. Raises IllegalAction once the hand is over."""
        if self.is_over:
            raise IllegalAction("the hand is over.")
        obs = self.view()
        return LegalActions(*[getattr(obs, field) for field in LegalActions._fields])

    def apply(self, action):
        """Act for the seat to act. Raises IllegalAction, and changes nothing, if it may not."""
        cdef View view
        point_view(&view, &self.dealer, self.dealer.hand.public.actor * (not self.is_over))
        cdef Move move = move_of(action, &view)
        if not is_legal(&self.dealer, move):
            raise refusal(action, &view)
        self.make(as_meant(view.public, move))

    def view(self, seat=None):
        """What a seat sees now: by default, the seat to act."""
        seat = self.actor if seat is None else seat
        if seat not in range(self.setup.seats):
            raise ValueError(f"give a seat from 0 to {self.setup.seats - 1}, not {seat!r}")
        cdef View view
        point_view(&view, &self.dealer, seat)
        view.luck = seat_luck(self.luck, seat)
        cdef Observation obs = Observation.__new__(Observation)
        point_at(obs, self.game, &view, &self.dealer.log)
        obs.hand_number, obs.match_hands, obs.time_left = 0, 1, INFINITY
        obs.keep()
        return obs

    def __repr__(self):
        return (
            f"Hand({self.game.variant.name}, actor={self.actor}, pot={self.pot}, "
            f"stacks={self.stacks}, board={self.board})"
        )
