"""One hand, stepped from Python."""
cimport cython
from libc.stdint cimport uint64_t

from engine_ext.bindings.action cimport Action, refusal
from engine_ext.bindings.convert cimport card_tuple, chip_tuple, event_tuple
from engine_ext.bindings.game cimport Game
from engine_ext.bindings.observation cimport Observation, point_at
from engine_ext.cards.bits cimport bit
from engine_ext.cards.card cimport CARD_MASK, MAX_SEATS
from engine_ext.cards.deck cimport fill_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.dealer cimport TO_BOARD, Dealer, Script
from engine_ext.game.events cimport free_log
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.state cimport HAND_OVER, Setup
from engine_ext.game.stepper cimport apply_move, begin_hand, is_legal
from engine_ext.game.view cimport View, point_view, seat_luck

from engine_ext.bindings.values import LegalActions


@cython.auto_pickle(False)
cdef class Hand:
    """A hand in progress, with every card in sight. Get one from `start_hand`."""

    cdef Game game
    cdef Dealer dealer
    cdef Setup setup
    cdef Script script
    cdef uint64_t luck

    def __cinit__(self, Game game not None, stacks, int button, keys, deal, hole, board):
        cdef uint64_t unused = game.rules.deck
        if not 2 <= len(stacks) <= MAX_SEATS or not 0 <= button < len(stacks):
            raise ValueError("the seats or the button are out of range")
        self.game = game
        self.dealer.rules = game.rules
        self.dealer.log.enabled = True
        self.dealer.script = &self.script
        for place, cards in [*enumerate(hole), (TO_BOARD, board)]:
            self.script.count[place] = len(cards)
            for index, card in enumerate(cards):
                self.script.card[place][index] = card
                unused &= ~CARD_MASK[card]
        fill_deck(&self.dealer.deck, unused)
        self.dealer.deck.stream.state = subkey(keys[0], deal)
        self.luck = subkey(keys[1], deal)

        self.setup.seats = len(stacks)
        self.setup.seated = bit(len(stacks)) - 1
        self.setup.button = button
        for seat, stack in enumerate(stacks):
            self.setup.stack[seat] = stack
        assign_posts(&self.dealer.rules, &self.setup)
        begin_hand(&self.dealer, &self.setup)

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
        return event_tuple(&self.dealer.log, True)

    def legal_actions(self):
        """What the seat to act may do. Raises IllegalAction once the hand is over."""
        if self.is_over:
            raise refusal(None, &self.dealer.hand.public)
        obs = self.view()
        return LegalActions(obs.to_call, obs.can_raise, obs.min_raise_to, obs.max_raise_to)

    def apply(self, action):
        """Act for the seat to act. Raises IllegalAction, and changes nothing, if it may not."""
        if not (isinstance(action, Action) and is_legal(&self.dealer, (<Action>action).move)):
            raise refusal(action, &self.dealer.hand.public)
        apply_move(&self.dealer, (<Action>action).move)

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
        obs.keep()
        return obs

    def __repr__(self):
        return (
            f"Hand({self.game.variant.name}, actor={self.actor}, pot={self.pot}, "
            f"stacks={self.stacks}, board={self.board})"
        )
