"""Adds rows' counts into each bot's sums. Matchups may share deals, so only blocks are squared.

A bot's cell has four totals: its chips and its hands, and those of the other bots at its tables.
Then come their products in single blocks, each with itself and with those after it; the number of
blocks with a hand; and the number that did not come out at zero.
"""
cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int64_t, uint8_t, uint64_t

from engine_ext.bindings.memory cimport allocate
from engine_ext.play.leak_counts cimport NOT_COUNTED, OPPONENT, Count

cdef enum:
    TOTALS = 4
    BLOCKS = TOTALS + TOTALS * (TOTALS + 1) // 2
    DIFFERING = BLOCKS + 1
    SUMS_A_CELL = DIFFERING + 1

SUMS = SUMS_A_CELL


cdef struct InBlock:            # One bot's cell.
    Count own, others


cdef inline uint64_t take_number(const uint8_t** byte, const uint8_t* end) except? 0:
    cdef uint64_t number = 0
    cdef int shift = 0
    while byte[0] < end and shift < 64:
        number |= <uint64_t>(byte[0][0] & 127) << shift
        byte[0] += 1
        if byte[0][-1] < 128:
            return number
        shift += 7
    raise ValueError("a row's counts are cut short")


@cython.auto_pickle(False)
@cython.final
cdef class _Block:
    """The block that is being added up."""
    cdef InBlock* cell          # By bot, and then by cell.
    cdef size_t* used           # The cells that have anything.
    cdef Count* by_place
    cdef size_t count, cells, places

    def __cinit__(self, size_t bots, size_t places):
        self.cells, self.places = OPPONENT + bots, places
        self.cell = <InBlock*>allocate(bots * self.cells, sizeof(InBlock))
        self.used = <size_t*>allocate(bots * self.cells, sizeof(size_t))
        self.by_place = <Count*>allocate(places, sizeof(Count))

    def __dealloc__(self):
        PyMem_Free(self.cell)
        PyMem_Free(self.used)
        PyMem_Free(self.by_place)

    cdef inline InBlock* at(self, size_t bot, size_t cell) noexcept:
        """The caller must add a hand to it."""
        cdef InBlock* found = &self.cell[bot * self.cells + cell]
        if not found.own.hands and not found.others.hands:
            self.used[self.count] = bot * self.cells + cell
            self.count += 1
        return found

    cdef int add_row(self, const int64_t* lineup, bytes counts) except -1:
        cdef const uint8_t* byte = counts
        cdef const uint8_t* end = byte + len(counts)
        cdef uint64_t cell = 0, hands, chips
        cdef size_t place
        while byte < end:
            cell += take_number(&byte, end)
            if cell >= OPPONENT + self.places:
                raise ValueError("a row's counts name no cell")
            for place in range(self.places):
                if (hands := take_number(&byte, end)) >> 32 > 255:
                    raise ValueError("a row's counts have too many hands")
                chips = take_number(&byte, end) if hands else 0
                self.by_place[place] = Count(hands, <int64_t>(chips >> 1 ^ -(chips & 1)))
            self.add_cell(lineup, cell)
        return 0

    cdef inline void add_cell(self, const int64_t* lineup, size_t cell) noexcept:
        cdef bint has_others = NOT_COUNTED < cell < OPPONENT
        cdef const Count* count
        cdef Count* total
        cdef Count others
        cdef size_t place, other
        if cell >= OPPONENT:
            cell = OPPONENT + lineup[cell - OPPONENT]
        for place in range(self.places):
            count = &self.by_place[place]
            if count.hands:
                total = &self.at(lineup[place], cell).own
                total.hands += count.hands
                total.chips += count.chips
            others = Count(0, 0)
            for other in range(self.places if has_others else 0):
                if lineup[other] != lineup[place]:
                    others.hands += self.by_place[other].hands
                    others.chips += self.by_place[other].chips
                elif other < place:  # The bot got them with its first place.
                    others.hands = 0
                    break
            if others.hands:
                total = &self.at(lineup[place], cell).others
                total.hands += others.hands
                total.chips += others.chips

    cdef void move_to(self, double* all_sums) noexcept:
        cdef double total[TOTALS]
        cdef double* sums
        cdef InBlock* cell
        cdef size_t index
        cdef int left, right, product
        for index in range(self.count):
            cell, sums = &self.cell[self.used[index]], &all_sums[self.used[index] * SUMS_A_CELL]
            total[0], total[1] = cell.own.chips, cell.own.hands
            total[2], total[3] = cell.others.chips, cell.others.hands
            product = TOTALS
            for left in range(TOTALS):
                sums[left] += total[left]
                for right in range(left, TOTALS):
                    sums[product] += total[left] * total[right]
                    product += 1
            sums[<int>BLOCKS] += cell.own.hands != 0
            sums[<int>DIFFERING] += cell.own.chips != 0
            cell.own = cell.others = Count(0, 0)
        self.count = 0


def add_rows(sums, rows, list counts not None):
    """Add whole blocks, in order. Raises ValueError if some counts are damaged.

    `sums` is by bot, cell and sum, with a cell for each opponent last. Each of `rows` is a block's
    number and a line-up.
    """
    cdef size_t bots = len(sums), width = rows.shape[1], count = len(counts), index
    if sums.shape[1:] != (OPPONENT + bots, SUMS) or sums.dtype != "f8" or len(rows) != len(counts):
        raise ValueError("the sums or the counts have the wrong shape")
    if len(rows) and not 0 <= rows[:, 1:].min() <= rows[:, 1:].max() < bots:
        raise ValueError("a line-up names no bot")
    cdef bytes table = rows.astype("i8").tobytes()
    cdef const int64_t* row = <const int64_t*><const char*>table
    cdef _Block block = _Block(bots, width - 1)
    cdef Py_buffer buffer
    PyObject_GetBuffer(sums, &buffer, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE)
    try:
        for index in range(count):
            block.add_row(row + 1, <bytes?>counts[index])
            if index + 1 == count or row[width] != row[0]:
                block.move_to(<double*>buffer.buf)
            row += width
    finally:
        PyBuffer_Release(&buffer)
