"""Grows a betting tree by playing each of its moves with the stepper, and checks a stored one."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.string cimport memset

from engine_ext.bindings.game cimport Game
from engine_ext.bots.native cimport MAX_OPTIONS, Policy, add_option, legal_total, plain_move
from engine_ext.bots.strength cimport part_of
from engine_ext.cards.card cimport ALL_RANKS, cards_of_ranks
from engine_ext.cards.deck cimport fill_deck, shuffle_deck
from engine_ext.game.betting cimport faces_bet
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport CALL, FOLD, HAND_OVER, RAISE, Move, Public, Setup, bet_of
from engine_ext.game.stepper cimport apply_move, begin_hand
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.buckets cimport ROUNDS

import numpy as np

cdef enum:
    MOST_SIZES = MAX_OPTIONS - 3
    NODE_FIELDS = 6

MAX_SIZES = MOST_SIZES
MAX_NODES = 4_000_000
_HOLDEM = [
    ("deal_down", 2), ("bet", 0), ("board", 3), ("bet", 0), ("board", 1), ("bet", 0), ("board", 1),
    ("bet", 0), ("showdown", 0),
]


class TreeTooLarge(Exception):
    """The tree has over MAX_NODES nodes."""


cdef struct Deals:              # One hand's betting with three deals: one for each outcome.
    Dealer of[OUTCOMES]


cdef void step(Dealer* dealer, Move move) noexcept nogil:
    apply_move(dealer, move)


cdef int checked_down(Dealer dealer) noexcept nogil:
    while dealer.hand.public.decision != HAND_OVER:
        step(&dealer, plain_move(CALL))
    return outcome_of(dealer.hand.hole, &dealer.hand.public.board)


cdef void deal_each_outcome(Deals* deals, Game game, int64_t stack) noexcept:
    cdef Dealer dealer
    cdef Setup setup
    cdef int outcome, found = 0, key = 0
    setup.seats, setup.seated, setup.button = 2, 3, 0
    setup.stack[0] = setup.stack[1] = stack
    assign_posts(&game.rules, &setup)
    while found != (1 << OUTCOMES) - 1:
        memset(&dealer, 0, sizeof(Dealer))
        dealer.rules = game.rules
        fill_deck(&dealer.deck, game.rules.deck)
        shuffle_deck(&dealer.deck, key)
        begin_hand(&dealer, &setup)
        outcome = checked_down(dealer)
        deals.of[outcome] = dealer
        found, key = found | 1 << outcome, key + 1


@cython.final
@cython.auto_pickle(False)
cdef class _Grower:
    """The tree so far, and what it is grown by."""

    cdef int64_t stack, small_bet
    cdef list sizes             # For a round's first bet, its second, and so on. The last repeat.
    cdef int most_bets, count
    cdef bint limps
    cdef Node* node
    cdef float* payoff

    cdef int list_moves(self, const Public* public, int bets, Policy* moves) except -1:
        cdef int64_t total, most = public.max_raise_to
        cdef bint can_shove = most == bet_of(public, public.actor) + public.stack[public.actor]
        moves.count = 0
        if faces_bet(public):
            add_option(moves, plain_move(FOLD), 1)
        if self.limps or public.round or bets or not most or not faces_bet(public):
            add_option(moves, plain_move(CALL), 1)
        if most and bets < self.most_bets:
            for size in self.sizes[min(bets, len(self.sizes) - 1)]:
                total = public.high + part_of(public.pot + public.to_call, size)
                total = legal_total(public, total)
                # A bet that leaves under a third of the stack behind plays as all in does.
                if not can_shove or 3 * total < 2 * most:
                    add_option(moves, Move(RAISE, total), 1)
        if most and (can_shove or bets < self.most_bets):
            add_option(moves, Move(RAISE, most), 1)
        return 0

    cdef int grow(self, int index, const Deals* deals, int bets) except -1:
        """`bets` is how many there have been in this round, the blinds aside."""
        cdef const Public* public = &deals.of[0].hand.public
        cdef Node* node = &self.node[index]
        cdef Policy moves
        cdef Deals after
        cdef Move move
        cdef int child, outcome, seat
        if public.decision == HAND_OVER:
            for outcome in range(OUTCOMES):
                for seat in range(2):
                    self.payoff[(index * OUTCOMES + outcome) * 2 + seat] = (
                        deals.of[outcome].hand.public.stack[seat] - self.stack
                    ) / <double>self.small_bet
            return PyErr_CheckSignals()
        self.list_moves(public, bets, &moves)
        node.first, node.count = self.count, moves.count
        node.player, node.round = public.actor, public.round
        self.count += moves.count
        if self.count > MAX_NODES:
            raise TreeTooLarge
        for child in range(node.first, node.first + node.count):
            move, after = moves.move[child - node.first], deals[0]
            self.node[child].kind = move.kind
            if move.kind == RAISE:
                self.node[child].kind = MOST if move.amount == public.max_raise_to else RAISE
                self.node[child].share = share_of_pot(
                    move.amount - public.high, public.pot + public.to_call
                )
            for outcome in range(OUTCOMES):
                step(&after.of[outcome], move)
            self.grow(
                child, &after,
                (bets + (move.kind == RAISE)) * (after.of[0].hand.public.round == public.round),
            )
        return 0


def is_holdem(Game game not None):
    """Whether the game deals and ranks its cards as hold'em does, whatever its name and bets."""
    cdef const Rules* rules = &game.rules
    phases = [(phase.kind, phase.cards) for phase in game.variant.phases]
    return (
        phases == _HOLDEM and rules.is_flop_game and rules.deck == cards_of_ranks(ALL_RANKS)
        and rules.ranking.halves == 1 and rules.ranking.by_table[0]
    )


def grow_tree(Game game not None, int64_t stack, sizes, int most_bets, bint limps):
    """The nodes of a hold'em game, and their payoffs in small bets by outcome and player.

    `sizes` has shares of the pot for a round's first bet, its second, and so on. The largest bet
    that is allowed is always added, but after `most_bets` only if it is all in.
    Raises TreeTooLarge.
    """
    if not is_holdem(game) or max(map(len, sizes)) > MOST_SIZES:
        raise ValueError("the game is not hold'em, or there are too many sizes")
    cdef _Grower grower = _Grower()
    cdef Deals deals
    # Pages that are never written take no memory.
    nodes = np.zeros((MAX_NODES, NODE_FIELDS), np.int32)
    payoffs = np.zeros((MAX_NODES, OUTCOMES, 2), np.float32)
    grower.node = <Node*>address_of(nodes, "int32", nodes.shape)
    grower.payoff = <float*>address_of(payoffs, "float32", payoffs.shape)
    grower.stack, grower.small_bet = stack, game.rules.small_bet
    grower.sizes = [sorted([round(size * ONE) for size in each]) for each in sizes]
    grower.most_bets, grower.limps, grower.count = most_bets, limps, 1
    deal_each_outcome(&deals, game, stack)
    grower.grow(0, &deals, 0)
    return nodes[:grower.count].copy(), payoffs[:grower.count].copy()


@cython.final
@cython.auto_pickle(False)
cdef class BettingTree:
    """Nodes that are safe to walk, with so many buckets in each round. Raises ValueError."""

    def __cinit__(self, nodes, bucket_counts):
        self.nodes = nodes
        self.node = <Node*>address_of(nodes, "int32", (max(len(nodes), 1), NODE_FIELDS))
        if nodes.min() < 0:
            raise ValueError("the tree has a negative number")
        first, count, player, round, kind, share = nodes.T.astype(np.int64)
        if np.any(
            (count > MAX_OPTIONS) | (first + count > len(nodes)) | (player > 1) | (round >= ROUNDS)
            | (kind > MOST) | (share > MAX_SHARE) | ((count > 0) & (first <= np.arange(len(nodes))))
        ):
            raise ValueError("the tree has a number out of range")
        buckets = np.array(bucket_counts, np.int64)[round]
        if np.any((count > 0) & (buckets == 0)):
            raise ValueError("the tree has a round with no buckets")
        self.starts = np.concatenate([[0], np.cumsum(count * buckets)])
        self.start = <int64_t*>address_of(self.starts, "int64", (len(nodes) + 1,))
        self.cells, self.information_sets = self.starts[-1], buckets[count > 0].sum()
        self.has_later_rounds = np.any(round[count > 0])
