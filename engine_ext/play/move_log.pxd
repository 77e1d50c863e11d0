# The move log: every move of some seatings, and every answer given between a ring game's hands.
#
# Runs save these bytes, so no code may change its meaning. An entry is one byte, and some have a
# number after them, seven bits to a byte with the lowest first.
from libc.stdint cimport int64_t, uint8_t, uint64_t

from engine_ext.bots.native cimport Policy
from engine_ext.game.state cimport Move, Public

cdef enum:                      # A byte below these is a kind of move, with an amount of 0.
    WITH_AMOUNT = 8             # Plus the kind of move. The amount follows.
    LARGEST_RAISE = 16
    NOT_ASKED = 17              # Between hands, a bot had no method for the question.
    ANSWER = 18                 # Between hands. A number follows.
    NOTE = 19                   # Of the move before. A number follows, and so many bytes of text.
    CHANCES = 20                # Of the bet after. A count follows, and so many moves and weights.
    SMALLEST_RAISE = 32         # Plus the chips by which the raise is larger.


cdef struct MoveLog:
    uint8_t* byte
    size_t count, capacity
    bint out_of_memory
    bint keeps_chances          # Those of each bet that is drawn from a stated policy.


cdef struct MoveReader:
    const uint8_t* byte         # The next.
    const uint8_t* end


cdef void write_code(MoveLog* log, int code) noexcept nogil
cdef void write_number(MoveLog* log, uint64_t number) noexcept nogil
cdef void write_text(MoveLog* log, const uint8_t* text, size_t size) noexcept nogil
cdef void write_move(MoveLog* log, const Public* public, Move move) noexcept nogil
# Comes just before the bet that was drawn by these chances. A sure bet gets no entry.
cdef void write_chances(MoveLog* log, const Public* public, const Policy* policy) noexcept nogil
# Past the end of the log, these give -1, or a move of that kind.
cdef int read_code(MoveReader* reader) noexcept nogil
cdef int64_t read_number(MoveReader* reader) noexcept nogil
# Gives the text's size. The text ends where the reader then stands.
cdef int64_t skip_text(MoveReader* reader) noexcept nogil
# The next bet's chances, with a count of 0 if it has none. Returns False if they are damaged.
cdef bint read_chances(MoveReader* reader, const Public* public, Policy* policy) noexcept nogil
# Passes over any chances that have not been read.
cdef Move read_move(MoveReader* reader, const Public* public) noexcept nogil
