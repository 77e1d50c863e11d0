# The native bot interface: a function from a view to a legal move. All arithmetic is in integers,
# so that every machine plays alike.
from libc.stdint cimport int64_t, uint32_t

from engine_ext.cards.bits cimport clamp, rarely
from engine_ext.cards.rng cimport Stream, below
from engine_ext.game.events cimport Log
from engine_ext.game.state cimport CALL, RAISE, Move, Public
from engine_ext.game.view cimport View
from engine_ext.ranking.shared_samples cimport SharedSamples

cdef enum:
    ONE = 1 << 16               # Shares and chances are fractions of this.
    MAX_OPTIONS = 16


cdef struct Style:              # The settings of a bot that goes by hand strength.
    int64_t play, aggression, value, caution, bluff, bet_size
    int64_t samples
    bint minds_short_stacks     # Only where stacks carry over.


cdef struct Memory:             # What a bot keeps during one hand.
    Stream stream
    uint32_t situation          # Nonzero once `strength` has been worked out, and for what.
    int64_t strength
    const void* tables          # Of the game in play, if any bot needs them. They outlast the hand.
    const Log* log              # For a bot that `needs_log`. It must not read others' hidden cards.
    SharedSamples* shared       # The table's, or NULL.


cdef struct Policy:             # Distinct legal moves. A chance is a share of the whole weight,
    int count                   # which comes to more than 0 and less than 2 ** 32.
    Move move[MAX_OPTIONS]
    uint32_t weight[MAX_OPTIONS]


cdef struct Strategy:           # `decide` makes the bets, and `choose` all other decisions.
    Move (*decide)(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil
    Move (*choose)(const Strategy* strategy, const View* view, Memory* memory) noexcept nogil
    Style style
    bint needs_tables, needs_log
    # NULL unless the bot states the chances of its moves, which then depend on the view alone.
    void (*policy)(
        const Strategy* strategy, const View* view, Memory* memory, Policy* policy
    ) noexcept nogil
    const void* data            # Whatever else this kind of bot plays by.


cdef inline Move plain_move(int kind) noexcept nogil:
    return Move(kind, 0)


cdef inline int64_t legal_total(const Public* public, int64_t total) noexcept nogil:
    """`total`, clamped to what may be raised to."""
    if rarely(public.big_raise_to != 0) and total >= public.big_raise_to:
        return public.big_raise_to
    return clamp(total, public.min_raise_to, public.max_raise_to)


cdef inline Move raise_near(const Public* public, int64_t total) noexcept nogil:
    """The legal raise nearest to `total`, or a call where there is none."""
    return Move(RAISE if public.max_raise_to else CALL, legal_total(public, total))


cdef inline void add_option(Policy* policy, Move move, uint32_t weight) noexcept nogil:
    """A move that is there already gains the weight. There must be room for a new one."""
    cdef int index
    for index in range(policy.count):
        if policy.move[index].kind == move.kind and policy.move[index].amount == move.amount:
            policy.weight[index] += weight
            return
    if weight:
        policy.move[policy.count], policy.weight[policy.count] = move, weight
        policy.count += 1


cdef inline Move draw_stated(
    const Strategy* strategy, const View* view, Memory* memory
) noexcept nogil:
    """The `decide` of a bot that has a `policy`, which is given an empty one to fill."""
    cdef Policy policy
    cdef uint32_t total = 0, pick
    cdef int index
    policy.count = 0
    strategy.policy(strategy, view, memory, &policy)
    for index in range(policy.count):
        total += policy.weight[index]
    pick, index = below(&memory.stream, total), 0
    while pick >= policy.weight[index]:
        pick -= policy.weight[index]
        index += 1
    return policy.move[index]
