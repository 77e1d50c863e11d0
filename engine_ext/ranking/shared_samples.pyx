"""Keeps sampled shares, so that each is worked out once."""
from libc.stdint cimport uint8_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcmp, memcpy, memset

from engine_ext.cards.card cimport MAX_SEATS, Cards
from engine_ext.cards.rng cimport scramble
from engine_ext.ranking.equity cimport Outcomes, sample_outcomes

cdef enum:
    ORDER_WORDS = 3             # They hold MAX_HELD cards.
    MOST_WORDS = 6 + MAX_SEATS * (2 + ORDER_WORDS)
    FIRST_CAPACITY = 1 << 10
    WORDS_A_SLOT = 4            # An entry has 9 words or more, so most slots stay free.


cdef struct Question:
    size_t size
    uint32_t hash
    uint64_t word[MOST_WORDS]


cdef inline int ranking_number(SharedSamples* shared, const Ranking* ranking) noexcept nogil:
    """Or -1 if there is no room for another."""
    cdef int number
    for number in range(shared.rankings):
        if not memcmp(&shared.ranking[number], ranking, sizeof(Ranking)):
            return number
    if shared.rankings == MOST_RANKINGS:
        return -1
    shared.ranking[shared.rankings] = ranking[0]
    shared.rankings += 1
    return shared.rankings - 1


cdef inline uint64_t sizes_of(const Cards* cards, int size) noexcept nogil:
    return <uint64_t><uint8_t>size << 8 | cards.count


cdef inline void write_question(
    Question* question, int ranking, const Contest* contest, uint64_t key, int64_t samples
) noexcept nogil:
    """It holds all that the sampler reads. Only a draw can depend on the order of the cards."""
    cdef uint64_t* word = question.word
    cdef uint64_t total = 0
    cdef size_t size = 6, index
    cdef const Cards* hole
    cdef int player
    word[0], word[1], word[2], word[3] = key, samples, contest.unseen, contest.wild
    word[4] = contest.board.mask
    word[5] = ranking << 24 | contest.players << 16 | sizes_of(&contest.board, contest.board_size)
    for player in range(contest.players):
        hole = &contest.hole[player]
        word[size] = hole.mask
        word[size + 1] = contest.draws[player] << 16 | sizes_of(hole, contest.hole_size[player])
        size += 2
        if contest.draws[player]:
            memset(&word[size], 0, ORDER_WORDS * sizeof(uint64_t))
            memcpy(&word[size], hole.card, hole.count)
            size += ORDER_WORDS
    for index in range(size):
        total = (total << 7 | total >> 57) + word[index]
    question.size, question.hash = size, <uint32_t>scramble(total)


cdef inline Slot* slot_for(const SharedSamples* shared, const Question* question) noexcept nogil:
    """The one that has this question, or else a free one."""
    cdef size_t last = shared.capacity // WORDS_A_SLOT - 1, place = question.hash & last, index
    cdef const uint64_t* kept
    cdef Slot* slot
    while (slot := &shared.slot[place]).start:
        if slot.hash == question.hash:
            # A question's words tell its length, so a shorter one differs before it ends.
            kept, index = &shared.word[slot.start - 1], 0
            while index < question.size and kept[index] == question.word[index]:
                index += 1
            if index == question.size:
                break
        place = (place + 1) & last
    return slot


cdef bint grow(SharedSamples* shared) noexcept nogil:
    """Double the room. Returns False, with nothing lost, if there is no more to be had."""
    cdef size_t capacity = max(2 * shared.capacity, <size_t>FIRST_CAPACITY), index, place
    cdef size_t count = capacity // WORDS_A_SLOT
    if capacity * sizeof(uint64_t) + count * sizeof(Slot) > shared.most_bytes:
        return False
    cdef uint64_t* words = <uint64_t*>realloc(shared.word, capacity * sizeof(uint64_t))
    if words == NULL:
        return False
    shared.word = words
    cdef Slot* slots = <Slot*>calloc(count, sizeof(Slot))
    if slots == NULL:
        return False
    for index in range(shared.capacity // WORDS_A_SLOT):
        if shared.slot[index].start:
            place = shared.slot[index].hash & (count - 1)
            while slots[place].start:
                place = (place + 1) & (count - 1)
            slots[place] = shared.slot[index]
    free(shared.slot)
    shared.slot, shared.capacity = slots, capacity
    return True


cdef void keep(
    SharedSamples* shared, const Question* question, const int64_t* shares, int players
) noexcept nogil:
    cdef size_t start = shared.used, end = start + question.size + players
    if end > shared.capacity and not grow(shared):
        return
    slot_for(shared, question)[0] = Slot(question.hash, start + 1)
    memcpy(&shared.word[start], question.word, question.size * sizeof(uint64_t))
    memcpy(&shared.word[start + question.size], shares, players * sizeof(int64_t))
    shared.used = end


cdef void sample_shares(
    SharedSamples* shared, const Ranking* ranking, const Contest* contest, uint64_t key,
    int64_t samples, int64_t* shares,
) noexcept nogil:
    cdef int player, number = -1
    cdef const Slot* slot
    cdef Question question
    cdef Outcomes outcomes
    if shared != NULL and shared.most_bytes and samples > 1:  # One sample costs less than a search.
        number = ranking_number(shared, ranking)
    if number >= 0:
        write_question(&question, number, contest, key, samples)
        if shared.used and (slot := slot_for(shared, &question)).start:
            for player in range(contest.players):
                shares[player] = shared.word[slot.start - 1 + question.size + player]
            shared.found += 1
            return
    sample_outcomes(ranking, contest, key, samples, &outcomes)
    for player in range(contest.players):
        shares[player] = outcomes.share[player]
    if number >= 0:
        keep(shared, &question, shares, contest.players)


cdef void forget_samples(SharedSamples* shared) noexcept nogil:
    if shared.used:
        memset(shared.slot, 0, shared.capacity // WORDS_A_SLOT * sizeof(Slot))
    shared.used = shared.rankings = 0


cdef void free_samples(SharedSamples* shared) noexcept nogil:
    free(shared.word)
    free(shared.slot)
    memset(shared, 0, sizeof(SharedSamples))
