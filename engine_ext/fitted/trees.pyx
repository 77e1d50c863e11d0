"""Grows decision trees that split by entropy. It uses whole numbers, so all machines agree."""
cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from engine_ext.bindings.memory cimport allocate
from engine_ext.cards.bits cimport count_bits, highest_bit, leading_zeros, lowest_bit, several
from engine_ext.cards.rng cimport subkey
from engine_ext.fitted.sizes cimport OPTIONS
from engine_ext.fitted.stand_in cimport CERTAIN, IS_LEAF, Leaf, Node
from engine_ext.game.state cimport CALL

cdef enum:                      # These were chosen by trial, against `equity` and a bot that mixes.
    FEWEST = 3                  # Decisions in a leaf.
    LEAST_GAIN = 3              # Bits that a split must gain, between two options,
    GAIN_AN_OPTION = 2          # and more for each other, since chance then gains more too.
    PRIOR = 3                   # A node's parent counts as so many decisions.
    LEAST_CHANCE = 4            # Of CERTAIN. A smaller one is not worth its playouts.
    FEATURES_TRIED = 14         # Sixteenths of them, at each node.
    SAMPLES_TAKEN = 12          # Sixteenths of them, for each tree.

cdef enum:
    BIT = 1 << 20               # Entropy is counted in this many parts of a bit.
    STEPS = 1 << 12             # Of the table of logarithms, between 1 and 2.
    DEEPEST = 40
    FINE = 1 << 16              # A node's chances add up to about this.

cdef int64_t LOG[STEPS + 1]


cdef int64_t slow_log(uint64_t step) noexcept:
    """The logarithm of 1 + step / STEPS, a binary digit for each squaring."""
    cdef uint64_t number = (STEPS + step) << 18, digit = BIT // 2, log = 0
    while digit:
        number = number * number >> 30
        if number >> 31:
            number, log = number >> 1, log + digit
        digit >>= 1
    return log


LOG[:] = [slow_log(step) for step in range(STEPS)] + [BIT]


cdef inline int64_t times_log(int64_t weight) noexcept nogil:
    if not weight:
        return 0
    cdef uint64_t digits = <uint64_t>weight << leading_zeros(weight)
    cdef int step = digits >> 51 & (STEPS - 1), between = digits >> 39 & 4095
    cdef int64_t log = LOG[step] + ((LOG[step + 1] - LOG[step]) * between >> 12)
    return weight * (highest_bit(weight) * <int64_t>BIT + log)


cdef struct Counts:
    uint32_t weight[OPTIONS]
    uint32_t whole


cdef struct Split:
    int64_t entropy
    int feature, threshold


cdef struct Chances:
    int64_t of[OPTIONS]


cdef inline int64_t entropy_of(const Counts* counts, uint32_t options) noexcept nogil:
    """In all, not for each sample. Only the mask of `options` may have any weight."""
    cdef int64_t total = 0, entropy = 0, weight
    while options:
        weight = counts.weight[lowest_bit(options)]
        options &= options - 1
        total += weight
        entropy -= times_log(weight)
    return entropy + times_log(total)


cdef Leaf leaf_of(const Chances* chances) noexcept nogil:
    """The likeliest option takes what rounding leaves, and the chances that are too small."""
    cdef Leaf leaf
    cdef int option, likeliest = 0, left = CERTAIN, chance
    for option in range(OPTIONS):
        chance = (chances.of[option] * CERTAIN + FINE // 2) // FINE
        leaf.chance[option] = chance * (chance >= LEAST_CHANCE)
        left -= leaf.chance[option]
        if chances.of[option] > chances.of[likeliest]:
            likeliest = option
    leaf.chance[likeliest] += left
    return leaf


@cython.final
@cython.auto_pickle(False)
cdef class Grower:
    """Grows one tree after another, from a copy of the samples that it sorts as it splits."""

    cdef Sample* sample
    cdef bytearray nodes, leaves
    cdef uint64_t key           # Of the features that each node tries.
    cdef Counts by_value[FEATURES][256]  # Zeros between nodes.

    def __dealloc__(self):
        PyMem_Free(self.sample)

    cdef void try_feature(
        self, int feature, uint64_t* values, const Counts* counts, uint32_t options, Split* best
    ) noexcept:
        """Try a threshold halfway between each two of the `values`, and clear their counts."""
        cdef Counts below, above = counts[0]
        cdef Counts* at
        cdef int word, value, last = 0, option
        cdef int64_t entropy
        memset(&below, 0, sizeof(Counts))
        for word in range(4):
            while values[word]:
                value = 64 * word + lowest_bit(values[word])
                values[word] &= values[word] - 1
                if min(below.whole, above.whole) >= 16 * FEWEST:
                    entropy = entropy_of(&below, options) + entropy_of(&above, options)
                    if entropy < best.entropy:
                        best[0] = Split(entropy, feature, (last + value - 1) // 2)
                at, last = &self.by_value[feature][value], value
                for option in range(OPTIONS):
                    below.weight[option] += at.weight[option]
                    above.weight[option] -= at.weight[option]
                below.whole += at.whole
                above.whole -= at.whole
                memset(at, 0, sizeof(Counts))

    cdef void find_split(
        self, int first, int end, const Counts* counts, uint32_t options, Split* best
    ) noexcept:
        cdef uint64_t values[FEATURES][4]
        cdef uint64_t key = subkey(self.key, len(self.nodes))
        cdef int chosen[FEATURES]
        cdef int index, place, feature, value, count = 0
        cdef const Sample* sample
        cdef Counts* at
        memset(values, 0, sizeof(values))
        for feature in range(FEATURES):
            chosen[count] = feature
            count += subkey(key, feature) % 16 < FEATURES_TRIED
        for index in range(first, end):
            sample = &self.sample[index]
            for place in range(count):
                feature = chosen[place]
                value = sample.feature[feature]
                at = &self.by_value[feature][value]
                if not at.whole:
                    values[feature][value >> 6] |= 1ULL << (value & 63)
                at.weight[sample.option] += sample.weight
                at.whole += sample.whole
        for place in range(count):
            self.try_feature(chosen[place], values[chosen[place]], counts, options, best)

    cdef int partition(self, int first, int end, Split split) noexcept:
        while first < end:
            if self.sample[first].feature[split.feature] <= split.threshold:
                first += 1
            else:
                end -= 1
                self.sample[first], self.sample[end] = self.sample[end], self.sample[first]
        return first

    cdef int grow(self, int number, int first, int end, Chances chances, int depth) except -1:
        """Fill in a node. One with few samples leans on its parent's `chances`."""
        cdef Counts counts
        cdef int64_t total = 0, squares = 0, prior
        cdef uint32_t options = 0
        cdef int index, option, child = len(self.nodes) // sizeof(Node)
        cdef const Sample* sample
        cdef Leaf leaf
        memset(&counts, 0, sizeof(Counts))
        for index in range(first, end):
            sample = &self.sample[index]
            counts.weight[sample.option] += sample.weight
            counts.whole += sample.whole
            total += sample.weight
            squares += <int64_t>sample.weight * (16 * sample.weight // sample.whole)
            options |= 1 << sample.option
        cdef int64_t usual = squares // max(total, 1)  # What one decision weighs here.
        prior = max(usual * PRIOR, 1)
        for option in range(OPTIONS):
            chances.of[option] = (
                (<int64_t>counts.weight[option] * FINE + prior * chances.of[option])
                // (total + prior)
            )
        cdef int64_t gain = LEAST_GAIN + GAIN_AN_OPTION * (count_bits(options) - 2)
        cdef Split split = Split(entropy_of(&counts, options) - gain * usual * BIT, -1, 0)
        if several(options) and split.entropy > 0 and depth < DEEPEST:
            self.find_split(first, end, &counts, options, &split)
        cdef Node* node = <Node*><char*>self.nodes + number
        if split.feature < 0:
            node[0], leaf = Node(IS_LEAF, 0, 0, len(self.leaves) // sizeof(Leaf)), leaf_of(&chances)
            self.leaves += (<char*>&leaf)[:sizeof(Leaf)]
            return 0
        node[0] = Node(split.feature, split.threshold, 0, child)
        self.nodes += bytes(2 * sizeof(Node))
        index = self.partition(first, end, split)
        self.grow(child, first, index, chances, depth + 1)
        self.grow(child + 1, index, end, chances, depth + 1)
        return 0


cdef list grow_trees(const Sample* samples, int count, int trees):
    """The trees of a forest differ in the samples that they get, and in each node's features."""
    cdef Grower grower = Grower()
    cdef Chances calling
    cdef int tree, index, taken
    memset(&calling, 0, sizeof(Chances))
    calling.of[<int>CALL] = FINE
    grower.sample = <Sample*>allocate(count + 1, sizeof(Sample))
    grown = []
    for tree in range(trees):
        grower.key, taken = subkey(1, tree), 0
        for index in range(count):
            grower.sample[taken] = samples[index]
            taken += subkey(~grower.key, index) % 16 < SAMPLES_TAKEN
        grower.nodes, grower.leaves = bytearray(sizeof(Node)), bytearray()
        grower.grow(0, 0, taken, calling, 0)
        grown.append((bytes(grower.nodes), bytes(grower.leaves)))
        PyErr_CheckSignals()
    return grown
