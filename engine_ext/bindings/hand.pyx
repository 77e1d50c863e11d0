"""One hand, stepped from Python."""
cimport cython
from cpython.number cimport PyIndex_Check
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from engine_ext.bindings.action_list cimport list_actions
from engine_ext.bindings.convert cimport card_tuple, chip_tuple, event_tuple, score_table
from engine_ext.bindings.moves cimport move_of, refusal
from engine_ext.bindings.observation cimport Observation, point_at
from engine_ext.cards.bits cimport bit
from engine_ext.cards.card cimport CARD_MASK, CARDS, MAX_SEATS
from engine_ext.cards.deck cimport fill_deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.betting cimport as_meant
from engine_ext.game.dealer cimport TO_BOARD, TO_DICE, TO_TURN
from engine_ext.game.events cimport NO_SEAT, Entry, Log, copy_log, free_log
from engine_ext.game.outcomes cimport (
    DIE_FACES, Draw, Outcomes, can_come, chance_of, next_outcome, open_script, play_draws,
    start_outcomes,
)
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.state cimport HAND_OVER
from engine_ext.game.stepper cimport apply_move, begin_hand, is_legal
from engine_ext.game.view cimport View, point_view, seat_luck

from engine_ext.bindings.values import DECISIONS, IllegalAction, LegalActions, Outcome
from engine_ext.cards import notation

cdef dict PLACES = {"board": TO_BOARD, "turned": TO_TURN, "dice": TO_DICE}
cdef tuple CARD_NAMES = notation.CARDS
cdef object new_tuple = tuple.__new__


@cython.no_gc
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

    def __copy__(self):
        return copy_of(self)

    def __deepcopy__(self, _memo):
        return copy_of(self)

    def __reduce__(self):
        cdef const Log* log = &self.dealer.log
        state = (
            (<char*>&self.dealer)[:<char*>log - <char*>&self.dealer],
            (<char*>&self.setup)[:sizeof(Setup)],
            (<char*>&self.script)[:sizeof(Script)],
            (<char*>log.entry)[:log.count * sizeof(Entry)] if log.count else b"",
        )
        return unpickle_hand, (self.game, self.luck, *state)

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
        self.make(legal_move(self, action))

    def actions(self):
        """Every legal action of the seat to act, as `Observation.actions` lists them."""
        cdef View view
        point_at_actor(&view, self)
        return list_actions(&view)

    def copy(self):
        """A hand that is the same as this one, down to the cards to come, but apart from it."""
        return copy_of(self)

    def after(self, action, cards=()):
        """A copy in which the action has been taken, and `cards` are the first to come after it.

        Raises IllegalAction, or ValueError for a card that cannot come before the next decision.
        """
        cdef Move move = legal_move(self, action)
        cdef Hand hand = copy_of(self)
        cdef list chosen = [] if cards is None else cards_and_rolls(cards)
        if chosen:
            make_with_cards(hand, move, chosen)
        else:
            hand.make(move)
        return hand

    def outcomes(self, action):
        """Each way that the cards can come after the action, up to the next decision.

        An `Outcome` has the `hand`, its `chance` and the `cards`. Raises IllegalAction.
        """
        cdef Move move = legal_move(self, action)
        return each_outcome(copy_of(self), move.kind, move.amount, False)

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


cdef inline void point_at_actor(View* view, Hand hand) noexcept:
    cdef bint is_over = hand.dealer.hand.public.decision == HAND_OVER
    point_view(view, &hand.dealer, 0 if is_over else hand.dealer.hand.public.actor)


cdef Move legal_move(Hand hand, object action) except *:
    cdef View view
    point_at_actor(&view, hand)
    cdef Move move = move_of(action, &view)
    if not is_legal(&hand.dealer, move):
        raise refusal(action, &view)
    return as_meant(view.public, move)


cdef Hand copy_of(Hand hand):
    cdef Hand copy = Hand.__new__(Hand)
    copy.game, copy.luck = hand.game, hand.luck
    copy.dealer = hand.dealer
    copy.dealer.log.entry = NULL
    copy_log(&copy.dealer.log, &hand.dealer.log)
    copy.setup = hand.setup
    if hand.dealer.script != NULL:
        copy.script = hand.script
        copy.dealer.script = &copy.script
    return copy


def unpickle_hand(Game game not None, luck, bytes table, bytes setup, bytes script, bytes entries):
    cdef Hand hand = Hand.__new__(Hand)
    cdef Dealer* dealer = &hand.dealer
    cdef Log log = Log(True, False, False, len(entries) // sizeof(Entry), 0, <Entry*><char*>entries)
    sizes = <char*>&dealer.log - <char*>dealer, sizeof(Setup), sizeof(Script)
    if (len(table), len(setup), len(script)) != sizes:
        raise ValueError("this hand was pickled by another release")
    memcpy(dealer, <char*>table, len(table))
    memcpy(&hand.setup, <char*>setup, len(setup))
    memcpy(&hand.script, <char*>script, len(script))
    copy_log(&dealer.log, &log)
    hand.game, hand.luck = game, luck
    dealer.rules, dealer.script = game.rules, &hand.script
    return hand


cdef void leave_room_for_chance(Hand hand) noexcept:
    cdef Script script = hand.script
    open_script(&hand.script, &script)
    hand.dealer.script = &hand.script


cdef list cards_and_rolls(object cards):
    cdef list chosen = []
    for item in [cards] if isinstance(cards, (str, int)) else cards:
        if PyIndex_Check(item):
            chosen.append(int(item))
        else:
            chosen += [CARD_NAMES[number] for number in notation.card_numbers(item)]
    return chosen


cdef int make_with_cards(Hand hand, Move move, list chosen) except -1:
    cdef Outcomes outcomes
    cdef Draw* draw
    leave_room_for_chance(hand)
    start_outcomes(&outcomes, &hand.dealer, NULL, move, True)
    for card in chosen:
        if not play_draws(&outcomes, &hand.dealer):
            raise ValueError(
                f"{card} is one too many: chance deals {outcomes.count} before the next decision"
            )
        draw = &outcomes.draw[outcomes.count - 1]
        is_roll = isinstance(card, int)
        draw.card = min(max(card, 0), DIE_FACES + 1) if is_roll else CARD_NAMES.index(card)
        if is_roll != (draw.place == TO_DICE) or not can_come(draw, draw.card):
            wanted = "a roll from 1 to 6" if draw.place == TO_DICE else "a card from the stock"
            raise ValueError(f"{card} cannot come: it is not {wanted}")
    return play_draws(&outcomes, &hand.dealer)


cdef tuple drawn_cards(const Outcomes* outcomes):
    cdef const Draw* draw
    cdef int index
    cdef list cards = []
    for index in range(outcomes.count):
        draw = &outcomes.draw[index]
        cards.append(<object>draw.card if draw.place == TO_DICE else CARD_NAMES[draw.card])
    return tuple(cards)


def each_outcome(Hand hand not None, int kind, int64_t amount, bint begins):
    """It plays on `hand`, which nobody else may hold."""
    cdef Move move = Move(kind, amount)
    cdef Outcomes outcomes
    leave_room_for_chance(hand)
    start_outcomes(&outcomes, &hand.dealer, &hand.setup if begins else NULL, move, False)
    while next_outcome(&outcomes, &hand.dealer):
        yield new_tuple(Outcome, (copy_of(hand), chance_of(&outcomes), drawn_cards(&outcomes)))


def first_outcomes(Hand hand not None):
    """Each way that a hand from `start_hand` could have begun, with the cards that were fixed."""
    cdef Hand copy = copy_of(hand)
    cdef uint64_t unused = copy.dealer.rules.deck
    cdef int place, index
    for place in range(TO_DICE):
        for index in range(copy.script.count[place]):
            unused &= ~CARD_MASK[copy.script.card[place][index]]
    for place in range(TO_DICE + 1):
        copy.script.used[place] = 0
    fill_deck(&copy.dealer.deck, unused)
    return each_outcome(copy, 0, 0, True)
