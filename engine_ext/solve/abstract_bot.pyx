"""Plays real hold'em by the strategy of an abstraction.

A real bet may lie between two of the tree's sizes. It is then taken for each of them in part, by
the pseudo-harmonic rule. So the hand is followed along a few *lines* of the tree at once, and the
bot's policy is their weighted mean.
"""
cimport cython
from libc.stdint cimport int64_t, uint8_t

from engine_ext.bindings.game cimport Game
from engine_ext.bots.native cimport (
    MAX_OPTIONS, ONE, Memory, Policy, Strategy, add_option, draw_stated, plain_move, raise_near
)
from engine_ext.bots.native_bot cimport NativeBot
from engine_ext.bots.strength cimport part_of
from engine_ext.cards.card cimport Cards, add_card, clear_cards
from engine_ext.game.betting cimport as_meant
from engine_ext.game.events cimport (
    CALLED, CHECKED, OPENED, POSTED_ANTE, POSTED_BLIND, RAISED, Entry, Log
)
from engine_ext.game.state cimport CALL, FOLD, RAISE, Move, Public
from engine_ext.game.view cimport View
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.betting_tree cimport BettingTree, Node, share_of_pot
from engine_ext.solve.buckets cimport RIVER, ROUNDS, Buckets

from engine_ext.solve.betting_tree import is_holdem

cdef enum:
    MAX_LINES = 8
    NO_MOVE = -1


cdef struct Line:
    int node
    int64_t weight


cdef struct Lines:
    int count
    Line line[MAX_LINES]


cdef void add_line(Lines* lines, int node, int64_t weight) noexcept nogil:
    """When there is no room, the lightest line is dropped."""
    cdef int index, lightest = 0
    if lines.count < MAX_LINES:
        lines.line[lines.count] = Line(node, weight)
        lines.count += 1
        return
    for index in range(MAX_LINES):
        if lines.line[index].weight < lines.line[lightest].weight:
            lightest = index
    if weight > lines.line[lightest].weight:
        lines.line[lightest] = Line(node, weight)


cdef void scale_to_one(Lines* lines) noexcept nogil:
    """Lines with no weight are dropped, unless none has any."""
    cdef int64_t total = 0
    cdef int index, count = lines.count
    cdef Line line
    for index in range(count):
        total += lines.line[index].weight
    lines.count = 0
    for index in range(count):
        line = lines.line[index]
        line.weight = line.weight * ONE // total if total else ONE // count
        if line.weight:
            add_line(lines, line.node, line.weight)


cdef int64_t chance_of_smaller(int64_t smaller, int64_t larger, int64_t share) noexcept nogil:
    return (larger - share) * ONE // (larger - smaller) * (ONE + smaller) // (ONE + share)


cdef struct Reading:            # Of one seat's view of one hand.
    const View* view
    int bucket[ROUNDS]          # Or -1 until it is needed.


@cython.final
@cython.auto_pickle(False)
cdef class AbstractBot(NativeBot):
    """A heads-up hold'em bot with a weight for each cell of its tree. Raises ValueError."""

    cdef BettingTree tree
    cdef Buckets buckets
    cdef object weights
    cdef const uint8_t* weight

    def __init__(self, nodes, Buckets buckets not None, weights):
        self.tree, self.buckets, self.weights = BettingTree(nodes, buckets.counts), buckets, weights
        self.weight = <uint8_t*>address_of(weights, "uint8", (self.tree.cells,))
        self.strategy.decide, self.strategy.policy = draw_stated, state_policy
        self.strategy.needs_log, self.strategy.data = True, <void*>self

    cdef int64_t chance(self, Reading* reading, int index, int child) noexcept nogil:
        """That the bot makes this move at this node, in fractions of ONE."""
        cdef const Node* node = &self.tree.node[index]
        cdef const uint8_t* weight
        cdef Cards board
        cdef int place, total = 0
        if reading.bucket[node.round] < 0:
            clear_cards(&board)
            for place in range(node.round + 2 if node.round else 0):
                add_card(&board, reading.view.public.board.card[place])
            reading.bucket[node.round] = self.buckets.of(node.round, reading.view.hole, &board)
        weight = self.weight + self.tree.start[index] + reading.bucket[node.round] * node.count
        for place in range(node.count):
            total += weight[place]
        return weight[child - node.first] * ONE // max(total, 1)

    cdef bint is_in_step(self, int index, int round, int player) noexcept nogil:
        """A bet that was taken for a check or a call can leave a line ahead of the real hand."""
        cdef const Node* node = &self.tree.node[index]
        return node.count and node.round == round and node.player == player

    cdef bint is_played_as_raise(self, int child, int round) noexcept nogil:
        """A large bet that was taken for all in leaves chips that the tree has no play for."""
        cdef const Node* after = &self.tree.node[child]
        return after.kind > CALL or (after.kind == CALL and not after.count and round < RIVER)

    cdef void follow_line(
        self, Lines* lines, Line line, int64_t share, bint may_be_call, bint is_check
    ) noexcept nogil:
        """Add the one or two lines that a move may be taken for. A call has a `share` of 0."""
        cdef const Node* node = &self.tree.node[line.node]
        cdef const Node* child
        cdef int index, smaller = NO_MOVE, larger = NO_MOVE
        cdef int64_t part
        for index in range(node.first, node.first + node.count):
            child = &self.tree.node[index]
            if child.kind == FOLD:
                if is_check:    # The tree has no limp, and took the real one for a raise.
                    add_line(lines, index, line.weight * ONE)
                    return
            elif child.share > share:
                larger = index
                break
            elif child.kind != CALL or may_be_call or index + 1 == node.first + node.count:
                smaller = index
        if smaller == NO_MOVE or larger == NO_MOVE:
            add_line(lines, max(smaller, larger, node.first), line.weight * ONE)
            return
        part = chance_of_smaller(self.tree.node[smaller].share, self.tree.node[larger].share, share)
        add_line(lines, smaller, line.weight * part)
        if part < ONE:
            add_line(lines, larger, line.weight * (ONE - part))

    cdef void follow_move(
        self, Reading* reading, Lines* lines, const Entry* entry, int64_t share
    ) noexcept nogil:
        cdef bint is_own = entry.seat == reading.view.seat
        cdef int player = entry.seat != reading.view.public.button, index, each, child
        cdef Lines after, taken
        cdef Line line
        after.count = 0
        for index in range(lines.count):
            line = lines.line[index]
            if not self.is_in_step(line.node, entry.round, player):
                # On such a line the bot never raises.
                add_line(&after, line.node, line.weight * ONE * (not is_own or not share))
                continue
            taken.count = 0
            self.follow_line(
                &taken, line, share, not is_own or not share, is_own and entry.kind == CHECKED
            )
            for each in range(taken.count):
                # A line counts for as much as the bot's own moves were likely on it.
                if is_own and lines.count * taken.count > 1:
                    child = taken.line[each].node
                    taken.line[each].weight = part_of(
                        taken.line[each].weight, self.chance(reading, line.node, child)
                    ) * (self.is_played_as_raise(child, entry.round) == (share != 0))
                add_line(&after, taken.line[each].node, taken.line[each].weight)
        scale_to_one(&after)
        lines[0] = after

    cdef void follow_hand(self, Reading* reading, const Log* log, Lines* lines) noexcept nogil:
        cdef const Entry* entry
        cdef int64_t bet[2]
        cdef int64_t pot = 0, high = 0, share
        cdef int round = 0
        cdef size_t index
        bet[0] = bet[1] = 0
        lines.count, lines.line[0] = 1, Line(0, ONE)
        for index in range(log.count):
            entry = &log.entry[index]
            if entry.round != round:
                round, high, bet[0], bet[1] = entry.round, 0, 0, 0
            if entry.kind in (OPENED, RAISED):
                share = share_of_pot(entry.amount - high, pot + high - bet[entry.seat])
                self.follow_move(reading, lines, entry, max(share, 1))
                pot += entry.amount - bet[entry.seat]
                high = bet[entry.seat] = entry.amount
            elif entry.kind == POSTED_ANTE:
                pot += entry.amount
            elif entry.kind in (POSTED_BLIND, CHECKED, CALLED):
                if entry.kind != POSTED_BLIND:
                    self.follow_move(reading, lines, entry, 0)
                pot += entry.amount
                bet[entry.seat] += entry.amount
                high = max(high, bet[entry.seat])

    cdef Move real_move(self, const Public* public, int child) noexcept nogil:
        cdef const Node* after = &self.tree.node[child]
        if after.kind == RAISE:
            return raise_near(
                public, public.high + part_of(public.pot + public.to_call, after.share)
            )
        if self.is_played_as_raise(child, public.round):
            return raise_near(public, public.max_raise_to)
        return as_meant(public, plain_move(after.kind))

    cdef void fill_policy(self, const View* view, const Log* log, Policy* policy) noexcept nogil:
        cdef const Public* public = view.public
        cdef const Node* node
        cdef Reading reading
        cdef Lines lines
        cdef Line line
        cdef int index, child
        reading.view = view
        for index in range(ROUNDS):
            reading.bucket[index] = -1
        self.follow_hand(&reading, log, &lines)
        for index in range(lines.count):
            line = lines.line[index]
            node = &self.tree.node[line.node]
            if not self.is_in_step(line.node, public.round, view.seat != public.button):
                # The tree has passed this bet by, so it is a small one, or all the chips are in.
                child = FOLD if line.node and node.kind == FOLD else CALL
                offer(policy, as_meant(public, plain_move(child)), line.weight)
                continue
            for child in range(node.first, node.first + node.count):
                offer(
                    policy, self.real_move(public, child),
                    part_of(line.weight, self.chance(&reading, line.node, child)),
                )
        if not policy.count:
            offer(policy, plain_move(CALL), ONE)


cdef inline void offer(Policy* policy, Move move, int64_t weight) noexcept nogil:
    if policy.count < MAX_OPTIONS:
        add_option(policy, move, weight)


cdef void state_policy(
    const Strategy* strategy, const View* view, Memory* memory, Policy* policy
) noexcept nogil:
    (<AbstractBot>strategy.data).fill_policy(view, memory.log, policy)


def abstract_bot_of(arrays, Game game not None):
    """The bot of a strategy file's arrays. Raises ValueError or KeyError."""
    if not is_holdem(game):
        raise ValueError("it is for hold'em")
    bins, textures = arrays["bins"].tolist(), arrays["textures"].item()
    buckets = Buckets(bins, textures, arrays.get("flop"), arrays.get("turn"))
    return AbstractBot(arrays["nodes"], buckets, arrays["weights"])
