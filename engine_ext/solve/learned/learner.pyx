"""Learns what to play against a model.

A hand is played by the best moves known so far, with some random ones. At each of the learner's
decisions every move is first tried on the same cards, and the results go into the decision's cells.
So a cell hears most of the hands that really reach it. A trial ends with its round if it is known
what the rest of such a hand is worth, which takes less time and brings in less luck.
"""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from engine_ext.bots.choices cimport choose_well
from engine_ext.cards.card cimport Cards, clear_cards
from engine_ext.cards.deck cimport Deck, draw_cards, fill_deck, shuffle_deck
from engine_ext.cards.rng cimport Stream, below, subkey
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.rules cimport DEAL_DOWN, Rules
from engine_ext.game.state cimport CALL, HAND_OVER, RAISE, Hand, Move, Public, Setup, is_betting
from engine_ext.game.stepper cimport apply_move, begin_hand, can_redeal
from engine_ext.game.view cimport View, point_view
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.learned.cells cimport Cells
from engine_ext.solve.learned.estimates cimport best_slot, find_value, record_gains, record_value
from engine_ext.solve.learned.model cimport Model
from engine_ext.solve.learned.situation cimport LEVELS, Keys, find_keys, holding_of
from engine_ext.solve.learned.slots cimport SLOTS, move_in, random_slot, story_after

import numpy as np

cdef enum:
    MOST_HANDS = 20             # For one board.
    EXPLORES = 30               # So many of 100 moves are random.


cdef struct Minds:              # What the two seats carry through a hand.
    uint32_t story[2]
    Stream stream               # The model's.


cdef struct Saved:              # All that a trial changes.
    Hand hand
    Deck deck
    uint64_t just_thrown
    Minds minds


@cython.final
@cython.auto_pickle(False)
cdef class Learner:
    """A response in the making. `deals` is about how many it will play in all."""

    cdef Model model
    cdef Cells gains
    cdef Cells values           # Of its first decision in a round, by the model's strength too.
    cdef Dealer dealer
    cdef Setup setup[2]         # By the button's seat.
    cdef Deck fresh_deck
    cdef Minds minds
    cdef uint64_t key, deal
    cdef int hands, pairs       # For each board: those that are dealt, and the deals made of them.
    cdef int seat               # The learner's.
    cdef Keys keys              # Of the bet that is due.

    def __cinit__(self, Model model not None, stacks, uint64_t key, deals):
        cdef const Rules* rules = &model.game.rules
        cdef Setup* setup
        self.model, self.key, self.gains, self.values = model, key, Cells(deals // 4), Cells(deals)
        self.dealer.rules = rules[0]
        fill_deck(&self.fresh_deck, rules.deck)
        for button in range(2):
            setup = &self.setup[button]
            setup.seats, setup.seated, setup.button = 2, 3, button
            setup.stack[0], setup.stack[1] = stacks
            assign_posts(rules, setup)
        self.pairs = 1
        if rules.is_flop_game and rules.phase[0].kind == DEAL_DOWN:
            if rules.phase[0].cards == rules.hole_size:
                self.hands = (self.fresh_deck.left - rules.board_size) // rules.hole_size
                self.hands = min(self.hands, <int>MOST_HANDS)
                self.pairs = self.hands * max(self.hands // 4, 1)

    def learn(self, int64_t deals):
        """Play so many more deals, each from both seats."""
        cdef uint64_t key
        cdef int seat
        for _ in range(deals):
            key = subkey(~self.key, self.deal)
            for seat in range(2):
                self.seat, self.minds.stream.state = seat, subkey(key, seat)
                self.begin()
                self.learn_hand(Stream(subkey(key, 2 + seat)))
            self.deal += 1

    def best_slots(self):
        """Keys in rising order, and the slot for each. A decision's finest key there counts."""
        keys, slots = np.empty(self.gains.size, np.uint64), np.empty(self.gains.size, np.uint8)
        cdef uint64_t* key = <uint64_t*>address_of(keys, "uint64", keys.shape)
        cdef uint8_t* slot = <uint8_t*>address_of(slots, "uint8", slots.shape)
        cdef uint64_t index, count = 0
        for index in range(self.gains.size):
            if self.gains.cell[index].is_needed:
                key[count], slot[count] = self.gains.cell[index].key, self.gains.cell[index].best
                count += 1
        order = np.argsort(keys[:count])
        return keys[order], slots[order]

    cdef void begin(self) noexcept:
        """Sampling strengths would take half of the time, so a flop game's deals share boards.

        Several hands are dealt for one board, and each of them meets a few of the others.
        """
        cdef Dealer* dealer = &self.dealer
        cdef Cards hands[MOST_HANDS]
        cdef uint64_t board = self.deal // self.pairs, pair = self.deal % self.pairs
        cdef int index
        self.minds.story[0] = self.minds.story[1] = 0
        dealer.deck = self.fresh_deck
        shuffle_deck(&dealer.deck, subkey(self.key, board))
        begin_hand(dealer, &self.setup[board % 2])
        if self.pairs == 1 or not can_redeal(dealer):
            return
        hands[0], hands[1] = dealer.hand.hole[0], dealer.hand.hole[1]
        for index in range(2, self.hands):
            clear_cards(&hands[index])
            draw_cards(&dealer.deck, &hands[index], dealer.rules.hole_size)
        dealer.hand.hole[0] = hands[pair % self.hands]
        dealer.hand.hole[1] = hands[(pair + 1 + pair // self.hands) % self.hands]

    cdef void bet(self, int slot) noexcept:
        cdef const Public* public = &self.dealer.hand.public
        cdef Move move = move_in(public, slot)
        self.minds.story[public.actor] = story_after(self.minds.story[public.actor], public, move)
        apply_move(&self.dealer, move)

    cdef bint reach_own_bet(self) noexcept:
        """Play on until the learner must bet, and find its keys. False if the hand ends first."""
        cdef const Public* public = &self.dealer.hand.public
        cdef uint32_t story
        cdef View view
        while public.decision != HAND_OVER:
            point_view(&view, &self.dealer, public.actor)
            if not is_betting(public):
                apply_move(&self.dealer, choose_well(NULL, &view, NULL))
                continue
            story = self.minds.story[view.seat]
            find_keys(&self.keys, &view, story, self.model.tables, &self.model.holdings)
            if view.seat == self.seat:
                return True
            self.bet(self.model.draw_slot(&self.keys, &self.minds.stream))
        return False

    cdef void find_value_keys(self, Keys* keys) noexcept:
        cdef View view
        cdef int level
        point_view(&view, &self.dealer, 1 - self.seat)
        cdef int strength = holding_of(&view, self.model.tables, &self.model.holdings).strength
        for level in range(LEVELS):
            keys.at[level] = subkey(self.keys.at[level], strength // 2) | 1

    cdef double try_slot(self, int slot, const Saved* saved) noexcept:
        """The learner's stack at the end of the hand, which is then put back as it was saved."""
        cdef const Public* public = &self.dealer.hand.public
        cdef int round = public.round
        cdef double value = 0
        cdef Keys keys
        self.bet(slot)
        while self.reach_own_bet():
            if public.round > round:
                round = public.round
                self.find_value_keys(&keys)
                if find_value(self.values, &keys, &value):
                    break
            self.bet(best_slot(self.gains, &self.keys))
        cdef double stack = public.stack[self.seat] + value * (public.pot + public.to_call)
        self.dealer.hand, self.dealer.deck, self.minds = saved.hand, saved.deck, saved.minds
        self.dealer.just_thrown = saved.just_thrown
        return stack

    cdef void learn_decision(self, bint starts_round) noexcept:
        cdef const Public* public = &self.dealer.hand.public
        cdef double stacks[SLOTS]
        cdef double gains[SLOTS]
        cdef double risks[SLOTS]
        cdef double pot = max(public.pot + public.to_call, 1)
        cdef Keys keys = self.keys, value_keys
        cdef Move move, last = Move(-1, 0)
        cdef int slot
        cdef Saved saved
        saved.hand, saved.deck, saved.minds = self.dealer.hand, self.dealer.deck, self.minds
        saved.just_thrown = self.dealer.just_thrown
        for slot in range(SLOTS):
            move = move_in(public, slot)
            if move.kind == last.kind and move.amount == last.amount:
                stacks[slot] = stacks[slot - 1]
            else:
                stacks[slot] = self.try_slot(slot, &saved)
            risks[slot] = (move.amount - public.high) / pot if move.kind == RAISE else 0
            last = move
        self.keys = keys
        if starts_round:
            self.find_value_keys(&value_keys)
            slot = best_slot(self.gains, &keys)
            record_value(self.values, &value_keys, (stacks[slot] - public.stack[self.seat]) / pot)
        for slot in range(SLOTS):
            gains[slot] = (stacks[slot] - stacks[<int>CALL]) / pot
        record_gains(self.gains, &keys, gains, risks)

    cdef void learn_hand(self, Stream chance) noexcept:
        cdef int round = 0, slot
        while self.reach_own_bet():
            # The move is chosen first, or it would be the one that these cards happen to favour.
            slot = best_slot(self.gains, &self.keys)
            self.learn_decision(self.dealer.hand.public.round > round)
            round = self.dealer.hand.public.round
            self.bet(random_slot(&chance) if below(&chance, 100) < EXPLORES else slot)
