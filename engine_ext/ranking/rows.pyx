"""Checks and scores the rows of Chinese poker."""
from engine_ext.cards.bits cimport bit, count_bits, highest_bit, lowest_bit
from engine_ext.cards.card cimport (
    ACE, ALL_RANKS, Repeats, add_card, clear_cards, ranks_in, repeats_in, suit_ranks
)
from engine_ext.ranking.high cimport (
    CATEGORY_SHIFT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT, STRAIGHT_FLUSH, TRIPS, table_value
)

cdef enum:                      # Special hands, from the least to the best.
    SIX_PAIRS, THREE_STRAIGHTS, THREE_FLUSHES, THIRTEEN_RANKS

cdef enum:
    SPECIAL_POINTS = 3
    THIRTEEN_RANKS_POINTS = 13


cdef bint set_rows(const Cards* cards, uint32_t setting, Rows* rows) noexcept nogil:
    cdef Cards held
    cdef uint32_t places
    cdef int row
    for row in range(3):
        clear_cards(&held)
        places = row_places(setting, row)
        if count_bits(places) != (3 if row == FRONT else 5):
            return False
        while places:
            add_card(&held, cards.card[lowest_bit(places)])
            places &= places - 1
        rows.mask[row] = held.mask
        rows.value[row] = table_value(held.key, held.mask)
    return rows.value[FRONT] <= rows.value[MIDDLE] <= rows.value[BACK]


cdef inline int compare(uint64_t mine, uint64_t theirs) noexcept nogil:
    return (mine > theirs) - (mine < theirs)


cdef int row_points(int row, uint32_t winner, uint32_t loser) noexcept nogil:
    cdef int category = winner >> CATEGORY_SHIFT
    if row == FRONT:
        return 3 if category == TRIPS else 1
    if category == <int>(loser >> CATEGORY_SHIFT) or category < FULL_HOUSE:
        return 1
    return 2 if category == FULL_HOUSE else 4 if category == QUADS else 5


cdef inline int front_straight(uint64_t mask) noexcept nogil:
    """From 1 for A-2-3 up to Q-K-A, or 0."""
    cdef uint32_t run = ranks_in(mask)
    run = run << 1 | run >> ACE
    run &= run >> 1 & run >> 2
    return 1 + lowest_bit(run) if run else 0


cdef inline bint both_behind_are(const Rows* rows, int category) noexcept nogil:
    cdef int middle = rows.value[MIDDLE] >> CATEGORY_SHIFT
    cdef int back = rows.value[BACK] >> CATEGORY_SHIFT
    return middle in (category, STRAIGHT_FLUSH) and back in (category, STRAIGHT_FLUSH)


cdef inline Repeats all_repeats(const Rows* rows) noexcept nogil:
    return repeats_in(rows.mask[FRONT] | rows.mask[MIDDLE] | rows.mask[BACK])


cdef uint32_t specials_of(const Rows* rows) noexcept nogil:
    cdef Repeats held = all_repeats(rows)
    cdef uint64_t front = rows.mask[FRONT]
    cdef bint suited = count_bits(suit_ranks(front, lowest_bit(front) >> 4)) == 3
    cdef bint six_pairs = (
        count_bits(held.twice) + count_bits(held.four_times) == 6 and held.thrice == held.four_times
    )
    return (
        (held.once == ALL_RANKS) << THIRTEEN_RANKS
        | (suited and both_behind_are(rows, FLUSH)) << THREE_FLUSHES
        | (front_straight(front) != 0 and both_behind_are(rows, STRAIGHT)) << THREE_STRAIGHTS
        | six_pairs << SIX_PAIRS
    )


cdef uint64_t duel_value(const Rows* rows, int special) noexcept nogil:
    cdef Repeats held = all_repeats(rows)
    cdef uint64_t value = 0
    cdef int rank
    if special == SIX_PAIRS:
        for rank in range(ACE, -1, -1):
            value = value << 2 | ((held.twice >> rank & 1) + (held.four_times >> rank & 1))
        return value
    value = <uint64_t>rows.value[BACK] << 24 | rows.value[MIDDLE]
    if special == THREE_FLUSHES:
        return value << 16 | ranks_in(rows.mask[FRONT])
    return value << 16 | front_straight(rows.mask[FRONT])


cdef int points_against(const Rows* mine, const Rows* theirs, bint specials_always) noexcept nogil:
    cdef uint32_t ours = specials_of(mine), others = specials_of(theirs)
    cdef int special, row, points = 0
    if (ours | others) & bit(THIRTEEN_RANKS):
        return THIRTEEN_RANKS_POINTS * compare(ours >> THIRTEEN_RANKS, others >> THIRTEEN_RANKS)
    if specials_always and ours | others:
        special = highest_bit(ours | others)
        if not ours & others & bit(special):
            return SPECIAL_POINTS * compare(ours, others)
    if ours & others:
        special = highest_bit(ours & others)
        return SPECIAL_POINTS * compare(duel_value(mine, special), duel_value(theirs, special))
    for row in range(3):
        if mine.value[row] > theirs.value[row]:
            points += row_points(row, mine.value[row], theirs.value[row])
        elif mine.value[row] < theirs.value[row]:
            points -= row_points(row, theirs.value[row], mine.value[row])
    return points
