"""Linear CFR with external sampling, over a betting tree and buckets of hands."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport fabsf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from engine_ext.bots.native cimport MAX_OPTIONS
from engine_ext.cards.bits cimport prefetch
from engine_ext.cards.card cimport ALL_RANKS, Cards, cards_of_ranks, clear_cards
from engine_ext.cards.deck cimport Deck, draw_cards, fill_deck, shuffle_deck
from engine_ext.cards.rng cimport Stream, next_word, subkey
from engine_ext.game.state cimport CALL
from engine_ext.solve.arrays cimport address_of
from engine_ext.solve.betting_tree cimport OUTCOMES, BettingTree, Node, outcome_of
from engine_ext.solve.buckets cimport ROUNDS, Buckets

import numpy as np

cdef enum:
    # A saved strategy gives chances in this many parts. That also drops the rarest moves, which
    # are mostly left over from early iterations.
    PARTS = 20
    GROUPS = 2 * ROUNDS         # Of nodes: one for each round and player.

# A cell, which is one move of one bucket of one node, has a regret and a sum of its chances. The
# walk waits for regrets to come from memory, so they are small and lie apart from the sums.
CELL_BYTES = sizeof(float) + sizeof(double)


# A bucket's cells for all the nodes of a group lie together, as a *row*, since an iteration reads
# one row of each group.
cdef struct Step:               # What the walk needs of a node.
    int32_t first, count
    int32_t group, place        # Its first cell's place in a row.


cdef struct Walk:               # One player's pass through the tree, with one deal.
    const Step* step
    const float* payoff         # By node.
    float* regrets[GROUPS]
    double* played[GROUPS]
    int player
    double weight
    Stream stream


cdef inline float positive_parts(const float* regret, int count, float* part) noexcept nogil:
    """Moves are made in proportion to these, or evenly if there are none. Returns their sum."""
    cdef float total = 0
    cdef int move
    for move in range(count):
        part[move] = regret[move] + fabsf(regret[move])  # A branch would often be mispredicted.
        total += part[move]
    if total > 0:
        return total
    for move in range(count):
        part[move] = 1
    return count


cdef inline float value_at(Walk* walk, int index) noexcept nogil:
    """Sample the other player's moves up to the next turn of the walk's own, or to an end."""
    cdef const Step* step = &walk.step[index]
    cdef double* played
    cdef float part[MAX_OPTIONS]
    cdef double total, pick, scale
    cdef int move, picked
    while step.count:
        if step.group & 1 == walk.player:
            return try_moves(walk, step)
        total = positive_parts(walk.regrets[step.group] + step.place, step.count, part)
        pick = <int64_t>(next_word(&walk.stream) >> 32) * (1.0 / 4294967296.0) * total
        played, picked = walk.played[step.group] + step.place, 0
        scale = walk.weight * walk.weight / total
        for move in range(step.count):
            played[move] += scale * part[move]
            pick -= part[move]
            picked += pick >= 0
        index = step.first + min(picked, step.count - 1)
        step = &walk.step[index]
    return walk.payoff[index]


cdef float try_moves(Walk* walk, const Step* step) noexcept nogil:
    cdef float* regret = walk.regrets[step.group] + step.place
    cdef float part[MAX_OPTIONS]
    cdef float value[MAX_OPTIONS]
    cdef float total, mean = 0, weight = walk.weight
    cdef const Step* child
    cdef int move
    prefetch(regret)
    for move in range(step.count):
        child = &walk.step[step.first + move]
        prefetch(walk.regrets[child.group] + child.place)
        prefetch(walk.played[child.group] + child.place)
    for move in range(step.count):
        value[move] = value_at(walk, step.first + move)
    total = positive_parts(regret, step.count, part)
    for move in range(step.count):
        mean += part[move] * value[move]
    mean /= total
    for move in range(step.count):
        regret[move] += weight * (value[move] - mean)
    return mean


@cython.final
@cython.auto_pickle(False)
cdef class SampledCfr:
    """An iteration deals one hand, and goes through the tree once for each player.

    Iteration t counts t times in the regrets, and t squared in the average strategy.
    """

    cdef BettingTree tree
    cdef Buckets buckets
    cdef object regrets, played
    cdef float* regret_cell
    cdef double* played_cell
    cdef object steps, payoffs  # Held, since `step` and `payoff` point into them.
    cdef const Step* step
    cdef const float* payoff    # By outcome, player and node.
    cdef int64_t start[GROUPS]  # Of its first row.
    cdef int64_t width[GROUPS]
    cdef int64_t nodes
    cdef uint64_t key
    cdef Deck fresh_deck

    def __cinit__(
        self, BettingTree tree not None, payoffs, Buckets buckets not None, uint64_t key,
        regrets, played,
    ):
        """`tree` must have been made with `buckets.counts`. The last two have each cell."""
        self.tree, self.buckets, self.key, self.nodes = tree, buckets, key, len(tree.nodes)
        self.payoffs = np.ascontiguousarray(np.moveaxis(payoffs, 0, -1))
        self.payoff = <float*>address_of(self.payoffs, "float32", (OUTCOMES, 2, self.nodes))
        self.regrets, self.played = regrets, played
        self.regret_cell = <float*>address_of(regrets, "float32", (tree.cells,))
        self.played_cell = <double*>address_of(played, "float64", (tree.cells,))
        self.lay_out()
        fill_deck(&self.fresh_deck, cards_of_ranks(ALL_RANKS))

    cdef int lay_out(self) except -1:
        self.steps = np.zeros((self.nodes, 4), np.int32)
        cdef Step* step = <Step*>address_of(self.steps, "int32", self.steps.shape)
        cdef const Node* node
        cdef int index, group
        for index in range(self.nodes):
            node = &self.tree.node[index]
            group = 2 * node.round + node.player
            step[index] = Step(node.first, node.count, group, self.width[group])
            self.width[group] += node.count
        self.step = step
        for group in range(GROUPS - 1):
            rows = self.buckets.counts[group >> 1]
            self.start[group + 1] = self.start[group] + self.width[group] * rows
        return 0

    def iterate(self, int64_t first, int64_t end):
        """Each iteration's cards and choices follow from its number, so any split is the same."""
        cdef int64_t iteration
        cdef int player, outcome
        cdef Walk walk
        walk.step = self.step
        for iteration in range(first, end):
            outcome = self.deal(&walk, subkey(self.key, iteration))
            walk.weight = iteration + 1
            for player in range(2):
                walk.player, walk.payoff = player, self.payoff + (2 * outcome + player) * self.nodes
                value_at(&walk, 0)

    cdef int deal(self, Walk* walk, uint64_t key) noexcept:
        """Point the walk at the rows of a new deal's buckets, and return the deal's outcome."""
        cdef Deck deck = self.fresh_deck
        cdef Cards hole[2]
        cdef Cards board
        cdef int player, round, group
        cdef int64_t row
        shuffle_deck(&deck, key)
        clear_cards(&board)
        for player in range(2):
            clear_cards(&hole[player])
            draw_cards(&deck, &hole[player], 2)
        for round in range(ROUNDS):
            draw_cards(&deck, &board, 3 if round == 1 else round != 0)
            for player in range(2):
                group = 2 * round + player
                row = self.start[group]
                if self.width[group]:
                    row += self.width[group] * self.buckets.of(round, &hole[player], &board)
                walk.regrets[group] = self.regret_cell + row
                walk.played[group] = self.played_cell + row
        walk.stream = deck.stream
        return outcome_of(hole, &board)

    def strategy(self):
        """The average strategy, as a weight for each of the tree's cells."""
        weights = np.zeros(self.tree.cells, np.uint8)
        cdef uint8_t* weight = <uint8_t*>address_of(weights, "uint8", weights.shape)
        cdef const Step* step
        cdef const double* cell
        cdef int64_t start
        cdef int index
        for index in range(self.nodes):
            step, start = &self.step[index], self.tree.start[index]
            cell = self.played_cell + self.start[step.group] + step.place
            while start < self.tree.start[index + 1]:
                write_average(weight + start, cell, &self.tree.node[step.first], step.count)
                start, cell = start + step.count, cell + self.width[step.group]
            PyErr_CheckSignals()
        return weights


cdef void write_average(uint8_t* weight, const double* cell, const Node* child, int count) noexcept:
    """A bucket that never came to this node checks or calls."""
    cdef double total = 0
    cdef int move
    for move in range(count):
        total += cell[move]
    for move in range(count):
        if total > 0:
            weight[move] = <int>(PARTS * cell[move] / total + 0.5)
        else:
            weight[move] = PARTS * (child[move].kind == CALL)
