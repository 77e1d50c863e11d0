# The places and prizes of those who go out of an event.
from libc.stdint cimport int64_t, uint16_t, uint32_t
from libc.stdlib cimport qsort


cdef struct Finish:             # Of one entrant. It is saved as it is: see FINISH_LAYOUT.
    uint16_t bot
    uint16_t chair              # Where it started: its table * the chairs at one + its chair.
    uint16_t place, tied        # The best of the places that it shares, and how many they are.
    uint32_t hands


cdef struct Entrant:
    int64_t stack, prize
    int place                   # In the line-up.
    bint had_big_blind          # In the last round.
    Finish finish


cdef struct Exit:
    int64_t rank                # Lower is better, and equals share their places.
    int player


cdef inline int by_rank(const void* first, const void* second) noexcept nogil:
    cdef const Exit* one = <const Exit*>first
    cdef const Exit* other = <const Exit*>second
    if one.rank == other.rank:
        return one.player - other.player
    return 1 if one.rank > other.rank else -1


cdef inline void sort_exits(Exit* exits, int count) noexcept nogil:
    cdef Exit moving
    cdef int index, place
    if count > 32:
        qsort(exits, count, sizeof(Exit), by_rank)
        return
    for index in range(1, count):  # Few go out in most rounds, and qsort is slow to start.
        moving, place = exits[index], index
        while place and by_rank(&exits[place - 1], &moving) > 0:
            exits[place] = exits[place - 1]
            place -= 1
        exits[place] = moving


cdef inline void rank_at_table(Exit* exits, const int64_t* stacks, int count) noexcept nogil:
    """Each table's largest starting stack ties with the other tables', then its next, and so on."""
    cdef int index, other, earlier
    cdef bint is_new
    for index in range(count):
        exits[index].rank = 0
    for other in range(count):
        is_new = True
        for earlier in range(other):
            is_new &= stacks[earlier] != stacks[other]
        for index in range(count):
            exits[index].rank += is_new and stacks[other] > stacks[index]


cdef inline void award_places(
    Entrant* entrants, Exit* exits, int count, int ahead, const int64_t* paid_to
) noexcept nogil:
    """`ahead` players are still in. `paid_to[n]` is what the first n places get together."""
    cdef int first = 0, end, index, tied
    cdef int64_t prizes
    cdef Entrant* entrant
    sort_exits(exits, count)
    while first < count:
        end = first + 1
        while end < count and exits[end].rank == exits[first].rank:
            end += 1
        tied, prizes = end - first, paid_to[ahead + end] - paid_to[ahead + first]
        for index in range(tied):
            entrant = &entrants[exits[first + index].player]
            entrant.finish.place, entrant.finish.tied = ahead + first + 1, tied
            entrant.prize = prizes if tied == 1 else prizes // tied + (index < prizes % tied)
        first = end
