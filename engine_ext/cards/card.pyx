"""The key and the mask of each card."""


cdef void fill_tables() noexcept:
    cdef int rank, suit
    cdef uint64_t digit = 1
    for rank in range(RANKS):
        if rank == LOW_RANKS:
            digit = 1ULL << HIGH_SHIFT
        for suit in range(4):
            CARD_KEY[rank * 4 + suit] = digit + (1ULL << (SUIT_SHIFT + 4 * suit))
            CARD_MASK[rank * 4 + suit] = 1ULL << (16 * suit + rank)
        digit *= 5


fill_tables()
