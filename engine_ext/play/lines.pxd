# The lines of betting that a table has met. Where the stacks are reset and no card is dealt up, a
# move leads from one public state to the same next one whatever the cards. So each state that the
# stepper makes is kept, with where its moves led, and native bots are played from state to state.
from libc.stdint cimport int64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.play.known_deals cimport KnownDeals
from engine_ext.play.table cimport Table

cdef enum:
    BUCKETS = 1 << 10


cdef struct Lines:
    bint is_on
    char* memory
    size_t used, size
    int64_t hands, strays       # Lately: those played, and those that the stepper had to finish.
    int64_t followed            # All that it did not.
    void* start[MAX_SEATS]      # The State for each place of the button.
    KnownDeals deals
    void* bucket[BUCKETS]


# For a table whose starts are prepared, and stay. The lines stay off if its game does not suit.
cdef void start_lines(Lines* lines, Table* table, size_t size, size_t deal_bytes) noexcept nogil
cdef void free_lines(Lines* lines) noexcept nogil
# As `run_table`, between hands, if all seats are native and nothing is logged or counted.
cdef int run_lines(Lines* lines, Table* table) noexcept nogil
