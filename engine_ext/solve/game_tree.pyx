"""Builds the tree of a small game, by playing all of it with the stepper."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals

from engine_ext.cards.deck cimport Deck, fill_deck
from engine_ext.game.events cimport free_log
from engine_ext.game.legal_moves cimport count_moves, first_move, move_after
from engine_ext.game.outcomes cimport (
    Outcomes, chance_of, next_outcome, open_script, start_outcomes
)
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.rules cimport ARRANGE, DEAL_UP, DICE_PASS, MAX_PHASES, ROLL_OVER
from engine_ext.game.state cimport HAND_OVER, Hand, Public
from engine_ext.game.view cimport View, point_view
from engine_ext.game.view_key cimport key_hash
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.tabular_bot cimport at_own_places

import numpy as np

cdef enum:                      # What a walk is for.
    COUNTING, BUILDING, REVISITING

cdef enum:
    MOST_STATES = 5_000_000     # Decisions and endings, with every seat's cards known.
    MOST_MOVES = 10_000         # At one decision.
    MOST_DEPTH = 250            # Decisions in one hand. Each takes about 7 kB of the stack.

MAX_STATES = MOST_STATES


class TooLarge(Exception):
    """A game is not a small one. The text says what it has too much of."""


cdef bint has_phase(const Rules* rules, int kind) noexcept:
    cdef int index
    for index in range(MAX_PHASES):
        if rules.phase[index].kind == kind:
            return True
    return False


cdef inline int check_room(Py_ssize_t needed, Py_ssize_t room) except -1:
    if needed > room:
        raise RuntimeError("the tree is larger than it was counted to be")
    return 0


@cython.auto_pickle(False)
cdef class GameTree:
    """Every view, move and ending of a heads-up game."""

    def __dealloc__(self):
        free_log(&self.dealer.log)

    @property
    def keys(self):
        return self.arrays["key"][:self.views]

    @property
    def starts(self):
        return self.arrays["start"][:self.views + 1]

    @property
    def parents(self):
        return self.arrays["parent"][:self.views]

    @property
    def kinds(self):
        return self.arrays["kind"][:self.slots]

    @property
    def amounts(self):
        return self.arrays["amount"][:self.slots]

    cdef int build(self, const Rules* rules, stacks, bint literal) except -1:
        if has_phase(rules, ARRANGE) or has_phase(rules, DICE_PASS):
            raise TooLarge(f"more than {MOST_STATES:,} states")
        self.literal = literal
        self.is_even = not (
            has_phase(rules, DEAL_UP) or has_phase(rules, ROLL_OVER) or rules.bonus_ranks
        )
        self.dealer.rules = rules[0]
        self.dealer.log.enabled = True
        self.dealer.script = &self.script
        open_script(&self.script, NULL)
        self.setup.seats, self.setup.seated = 2, 0b11
        self.setup.stack[0], self.setup.stack[1] = stacks
        self.buttons = 2 if literal or stacks[0] != stacks[1] else 1
        self.walk(COUNTING)

        # There are no more views than decisions. What is never written to takes no memory.
        states, decisions = round(self.states), round(self.decisions)
        self.view_room, self.slot_room, self.ending_room = decisions, states + 1, states - decisions
        self.arrays, self.lookup_size = {}, 2 << decisions.bit_length()
        self.key = <uint64_t*>self.hold("key", np.empty(decisions, np.uint64))
        self.position = <uint8_t*>self.hold("position", np.empty(decisions, np.uint8))
        self.parent = <int32_t*>self.hold("parent", np.empty(decisions, np.int32))
        self.start = <int32_t*>self.hold("start", np.ones(decisions + 1, np.int32))
        self.kind = <int8_t*>self.hold("kind", np.zeros(self.slot_room, np.int8))
        self.amount = <int64_t*>self.hold("amount", np.zeros(self.slot_room, np.int64))
        self.last_slot = <int32_t*>self.hold("last_slot", np.empty(2 * self.ending_room, np.int32))
        self.payout = <double*>self.hold("payout", np.empty(2 * self.ending_room))
        self.lookup = <int32_t*>self.hold("lookup", np.full(self.lookup_size, -1, np.int32))
        self.slots = 1
        return self.walk(BUILDING)

    cdef void* hold(self, str name, array) except NULL:
        self.arrays[name] = array
        return address_of(array, array.dtype.name, array.shape)

    cdef int revisit(self) except -1:
        return self.walk(REVISITING)

    cdef int meet(self, int view) except -1:
        return 0

    cdef int walk(self, int task) except -1:
        cdef Path path
        cdef int button
        self.task = task
        path.chance, path.slot, path.depth = 1.0, [0, 0], 0
        for button in range(self.buttons):
            self.setup.button = button
            assign_posts(&self.dealer.rules, &self.setup)
            fill_deck(&self.dealer.deck, self.dealer.rules.deck)
            self.walk_step(&self.setup, Move(0, 0), path)
        return 0

    cdef int walk_step(self, const Setup* setup, Move move, Path path) except -1:
        """Go on from each way that the cards can come after a move, or as the hand begins."""
        cdef double chance = path.chance
        cdef Outcomes outcomes
        start_outcomes(&outcomes, &self.dealer, setup, move, self.literal)
        while next_outcome(&outcomes, &self.dealer):
            path.chance = chance * chance_of(&outcomes)
            self.steps += 1
            if not self.steps & 0xFFFF:
                PyErr_CheckSignals()
            if self.task == COUNTING:
                self.count_state(path)
            if self.dealer.hand.public.decision != HAND_OVER:
                self.walk_moves(path)
            elif self.task == BUILDING:
                self.add_ending(path)
            if self.task == COUNTING and self.is_even:
                break
        return 0

    cdef int walk_moves(self, Path path) except -1:
        cdef Hand hand = self.dealer.hand
        cdef Deck deck = self.dealer.deck
        cdef size_t entries = self.dealer.log.count
        cdef const Public* public = &hand.public
        cdef int position = public.actor == public.button, first = 0, view, index
        cdef Move move = first_move(public), made
        if self.task != COUNTING:
            view = self.find_view(path)
            first = self.start[view]
            if self.task == REVISITING:
                self.meet(view)
        path.depth += 1
        for index in range(count_moves(public)):
            if index:
                move = move_after(public, move)
                self.dealer.hand, self.dealer.deck, self.dealer.log.count = hand, deck, entries
            if self.task == BUILDING:
                self.kind[first + index], self.amount[first + index] = move.kind, move.amount
            path.slot[position] = first + index
            made = move if self.literal else at_own_places(public, &hand.hole[public.actor], move)
            self.walk_step(NULL, made, path)
        return 0

    cdef int count_state(self, Path path) except -1:
        """In an even tree, one deal stands for all those that are as likely."""
        cdef const Public* public = &self.dealer.hand.public
        cdef double copies = 1 / path.chance if self.is_even else 1
        self.states += copies
        # A deal has about as many others beside it as its odds say, so there is no need to count.
        if self.states > MOST_STATES + 0.5 or path.chance * MOST_STATES * 1000 < 1:
            raise TooLarge(f"more than {MOST_STATES:,} states")
        if public.decision == HAND_OVER:
            return 0
        self.decisions += copies
        if count_moves(public) > MOST_MOVES:
            raise TooLarge(f"more than {MOST_MOVES:,} moves at one decision")
        if path.depth >= MOST_DEPTH:
            raise TooLarge(f"more than {MOST_DEPTH} decisions in one hand")
        return 0

    cdef int find_view(self, Path path) except -1:
        """The number of the actor's view, which is added if it is new."""
        cdef const Public* public = &self.dealer.hand.public
        cdef int position = public.actor == public.button, moves = count_moves(public), view
        cdef View seen
        point_view(&seen, &self.dealer, public.actor)
        cdef uint64_t key = key_hash(&seen, &self.dealer.log, self.literal)
        cdef uint64_t mask = self.lookup_size - 1, place = key & mask
        while self.lookup[place] >= 0 and self.key[self.lookup[place]] != key:
            place = (place + 1) & mask
        if self.lookup[place] < 0:
            check_room(self.views + 1, self.view_room)
            check_room(self.slots + moves, self.slot_room)
            self.lookup[place] = view = self.views
            self.views += 1
            self.slots += moves
            self.key[view], self.position[view] = key, position
            self.parent[view], self.start[view + 1] = path.slot[position], self.slots
        view = self.lookup[place]
        if (
            self.parent[view] != path.slot[position]
            or self.start[view + 1] - self.start[view] != moves
        ):
            raise RuntimeError("two views that a player can tell apart have the same key")
        return view

    cdef int add_ending(self, Path path) except -1:
        cdef int seat, position
        cdef int64_t won
        check_room(self.endings + 1, self.ending_room)
        for seat in range(2):
            position = seat == self.setup.button
            won = self.dealer.hand.public.stack[seat] - self.setup.stack[seat]
            self.last_slot[2 * self.endings + position] = path.slot[position]
            self.payout[2 * self.endings + position] = won * path.chance / self.buttons
        self.endings += 1
        return 0
