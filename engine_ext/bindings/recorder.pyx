"""Packs finished hands into flat buffers, from which tables are built a column at a time."""
cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_GET_SIZE, PyByteArray_Resize
from libc.string cimport memcpy

from engine_ext.cards.card cimport MAX_HELD, MAX_SEATS, Cards
from engine_ext.game.events cimport NO_CARD, SCORED, WON, Entry, Log, event_end
from engine_ext.game.state cimport CHINESE_SEATS, Public

from engine_ext.bindings.values import PackedHands

cdef enum:
    FIXED_FIELDS = 5

cdef const char* RANK_LETTERS = b"23456789TJQKA"
cdef const char* SUIT_LETTERS = b"cdhs"


cdef inline char* reserve(bytearray buffer, Py_ssize_t size) except NULL:
    cdef Py_ssize_t used = PyByteArray_GET_SIZE(buffer)
    PyByteArray_Resize(buffer, used + size)
    return PyByteArray_AS_STRING(buffer) + used


cdef inline int trim(bytearray buffer, const char* end) except -1:
    return PyByteArray_Resize(buffer, end - PyByteArray_AS_STRING(buffer))


cdef inline char* spell_card(char* text, int card) noexcept:
    text[0] = RANK_LETTERS[card >> 2]
    text[1] = SUIT_LETTERS[card & 3]
    return text + 2


cdef inline char* spell_cards(char* text, const Cards* cards) noexcept:
    cdef int place
    for place in range(cards.count):
        text = spell_card(text, cards.card[place])
    text[0] = b"|"
    return text + 1


cdef int64_t add_events(Recorder recorder, const Log* log) except -1:
    cdef char* start = reserve(recorder.events, log.count * sizeof(Entry))
    cdef char* text = reserve(recorder.event_cards, log.count * 3)
    cdef size_t index = 0, count = 0, end
    while index < log.count:
        memcpy(start + count * sizeof(Entry), &log.entry[index], sizeof(Entry))
        count += 1
        end = event_end(log, index)
        while index < end:
            if log.entry[index].card != NO_CARD:
                text = spell_card(text, log.entry[index].card)
            index += 1
        text[0] = b"|"
        text += 1
    trim(recorder.events, start + count * sizeof(Entry))
    trim(recorder.event_cards, text)
    return count


cdef int empty(Recorder recorder) except -1:
    recorder.hands, recorder.events = bytearray(), bytearray()
    recorder.held_cards, recorder.event_cards = bytearray(), bytearray()
    return 0


@cython.final
@cython.auto_pickle(False)
cdef class Recorder:
    def __cinit__(self, longest):
        self.longest = longest
        empty(self)

    cdef int add(self, const Table* table, int64_t number, const int* entrants) except -1:
        cdef const Public* public = &table.dealer.hand.public
        cdef const Log* log = &table.dealer.log
        cdef const int64_t* stacks = &table.setup[public.button].stack[0]
        cdef int64_t row[FIXED_FIELDS + 3 * MAX_SEATS + CHINESE_SEATS * CHINESE_SEATS]
        cdef int seats = public.seats, size = FIXED_FIELDS + 3 * seats, seat, other
        cdef size_t index
        if log.out_of_memory:
            raise MemoryError("the hand's history does not fit in memory")
        if log.count > self.longest:
            return 0
        self.count += 1
        row[0], row[1], row[2], row[3] = number, table.deal, public.button, 0
        for index in range(log.count):
            row[3] += log.entry[index].amount * (log.entry[index].kind == WON)
        row[4] = add_events(self, log)
        cdef char* text = reserve(self.held_cards, (seats + 1) * (2 * MAX_HELD + 1))
        for seat in range(seats):
            row[FIXED_FIELDS + seat] = entrants[seat]
            row[FIXED_FIELDS + seats + seat] = stacks[seat]
            row[FIXED_FIELDS + 2 * seats + seat] = public.stack[seat] - stacks[seat]
            text = spell_cards(text, &table.dealer.hand.hole[seat])
        trim(self.held_cards, spell_cards(text, &public.board))
        if log.entry[log.count - 1].kind == SCORED:
            for seat in range(seats):
                for other in range(seats):
                    row[size] = public.scores[seat][other]
                    size += 1
        memcpy(reserve(self.hands, size * sizeof(int64_t)), row, size * sizeof(int64_t))
        return 0

    def mark(self):
        """Where the record stands, for `rewind`."""
        buffers = self.hands, self.held_cards, self.events, self.event_cards
        return self.count, [len(buffer) for buffer in buffers]

    def rewind(self, mark):
        self.count, sizes = mark
        del self.hands[sizes[0]:], self.held_cards[sizes[1]:]
        del self.events[sizes[2]:], self.event_cards[sizes[3]:]

    def take(self):
        """What has been recorded since the last call."""
        packed = PackedHands(self.hands, self.held_cards, self.events, self.event_cards)
        empty(self)
        return packed
