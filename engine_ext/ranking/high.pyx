"""Ranks high hands, and fills the tables that do it faster."""
from engine_ext.cards.bits cimport bit, count_bits, highest_bit
from engine_ext.cards.card cimport ACE, CARD_KEY, LOW_RANKS, RANKS, repeats_in


cdef inline uint32_t top_ranks(uint32_t ranks, int count, int place) noexcept nogil:
    """The highest `count` ranks, as a value's digits from `place` (0 to 4) on."""
    cdef uint32_t digits = 0
    cdef int rank
    while ranks and count:
        rank = highest_bit(ranks)
        digits |= (rank + 2) << (16 - 4 * place)
        ranks ^= bit(rank)
        count -= 1
        place += 1
    return digits


cdef inline uint32_t made(int category, int rank, uint32_t others, int kickers) noexcept nogil:
    return (
        category << CATEGORY_SHIFT | (rank + 2) << 16 | top_ranks(others & ~bit(rank), kickers, 1)
    )


cdef inline int straight_top(uint32_t ranks, int wilds, int lowest) noexcept nogil:
    """The top rank of the best straight, or 0."""
    cdef uint32_t run = ranks << 1
    cdef int top
    if lowest != NO_WHEEL:
        run |= ranks >> ACE << lowest
    if wilds:
        for top in range(ACE, lowest + 2, -1):
            if count_bits(run >> (top - 3) & 31) + wilds >= 5:
                return top
        return 0
    run &= run >> 1
    run &= run >> 2
    run &= run >> 1
    return highest_bit(run) + 3 if run else 0


cdef uint32_t suited_value(uint32_t ranks, int wilds, int lowest) noexcept nogil:
    cdef int top = straight_top(ranks, wilds, lowest), _
    if top:
        return made(STRAIGHT_FLUSH, top, 0, 0)
    for _ in range(wilds):      # Each is the highest rank missing: there is no double-ace flush.
        ranks |= bit(highest_bit(ALL_RANKS & ~ranks))
    return FLUSH << CATEGORY_SHIFT | top_ranks(ranks, 5, 0)


cdef uint32_t repeats_value(Repeats held) noexcept nogil:
    cdef int top, second
    if held.four_times:
        return made(QUADS, highest_bit(held.four_times), held.once, 1)
    if held.thrice and held.twice != bit(highest_bit(held.thrice)):
        return made(FULL_HOUSE, highest_bit(held.thrice), held.twice, 1)
    if held.thrice:
        return made(TRIPS, highest_bit(held.thrice), held.once, 2)
    if not held.twice:
        return top_ranks(held.once, 5, 0)
    top = highest_bit(held.twice)
    if held.twice == bit(top):
        return made(PAIR, top, held.once, 3)
    second = highest_bit(held.twice ^ bit(top))
    return made(TWO_PAIR, top, held.twice, 1) | top_ranks(held.once ^ bit(top) ^ bit(second), 1, 2)


cdef uint32_t wild_repeats_value(Repeats held, int wilds) noexcept nogil:
    """The wilds all join the highest of the most repeated ranks."""
    cdef uint32_t times[5]
    times[0], times[1], times[2] = bit(ACE), held.once, held.twice
    times[3], times[4] = held.thrice, held.four_times
    cdef int most = 4, count
    if times[max(5 - wilds, 0)]:
        return made(FIVE_OF_A_KIND, highest_bit(times[max(5 - wilds, 0)]), 0, 0)
    while not times[most]:
        most -= 1
    for count in range(most + 1, most + wilds + 1):
        times[count] |= bit(highest_bit(times[most]))
    return repeats_value(Repeats(times[1], times[2], times[3], times[4]))


cdef inline uint32_t reordered(uint32_t value, bint flush_first) noexcept nogil:
    cdef int category = value >> CATEGORY_SHIFT
    if flush_first and (category == FLUSH or category == FULL_HOUSE):
        return value ^ (FLUSH ^ FULL_HOUSE) << CATEGORY_SHIFT
    return value


cdef uint32_t high_value(uint64_t mask, int wilds, int lowest, bint flush_first) noexcept nogil:
    cdef Repeats held = repeats_in(mask)
    cdef uint32_t value = wild_repeats_value(held, wilds) if wilds else repeats_value(held)
    cdef int suit, top = straight_top(held.once, wilds, lowest)
    value = reordered(value, flush_first)
    if top:
        value = max(value, made(STRAIGHT, top, 0, 0))
    for suit in range(4):
        if count_bits(suit_ranks(mask, suit)) + wilds >= 5:
            value = max(
                value, reordered(suited_value(suit_ranks(mask, suit), wilds, lowest), flush_first)
            )
    return value


cdef struct Patterns:
    int count
    uint32_t key[4096]
    uint64_t mask[4096]


cdef void list_patterns(
    Patterns* found, int rank, int end, int cards, uint32_t key, uint64_t mask
) noexcept:
    """Add each way to hold `cards` more cards of the ranks from `rank` up to `end`."""
    cdef int suit
    if rank == end:
        if cards == 0:
            found.key[found.count] = key
            found.mask[found.count] = mask
            found.count += 1
        return
    list_patterns(found, rank + 1, end, cards, key, mask)
    for suit in range(min(cards, 4)):
        key += <uint32_t>CARD_KEY[rank * 4]
        mask |= 1ULL << (16 * suit + rank)
        list_patterns(found, rank + 1, end, cards - suit - 1, key, mask)


cdef inline uint32_t pattern_value(Repeats held) noexcept:
    cdef int top = straight_top(held.once, 0, 0)
    return max(repeats_value(held), made(STRAIGHT, top, 0, 0) if top else 0)


cdef void fill_tables() noexcept:
    cdef Patterns low, high
    cdef int low_up_to[TABLE_CARDS + 1]
    cdef int cards, i, j, start = 0
    for i in range(ALL_RANKS + 1):
        FLUSH_VALUE[i] = suited_value(i, 0, 0)
    low.count = 0
    for cards in range(TABLE_CARDS + 1):
        list_patterns(&low, 0, LOW_RANKS, cards, 0, 0)
        low_up_to[cards] = low.count
    for j in range(low.count):
        LOW_PLACE[low.key[j]] = j
    for cards in range(TABLE_CARDS + 1):
        high.count = 0
        list_patterns(&high, LOW_RANKS, RANKS, cards, 0, 0)
        for i in range(high.count):
            HIGH_START[high.key[i] >> HIGH_SHIFT] = start
            for j in range(low_up_to[TABLE_CARDS - cards]):
                PATTERN_VALUE[start] = pattern_value(repeats_in(high.mask[i] | low.mask[j]))
                start += 1


fill_tables()
