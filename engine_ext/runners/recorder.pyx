"""Packs finished hands into flat buffers, from which tables are built a column at a time."""
cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_GET_SIZE, PyByteArray_Resize
from libc.string cimport memcpy

from engine_ext.cards.card cimport MAX_HELD, Cards
from engine_ext.game.events cimport NO_CARD, NO_SEAT, SCORED, WON, Entry, Log, event_end
from engine_ext.game.state cimport Public
from engine_ext.play.move_log cimport MoveLog, MoveReader, read_code, read_number, skip_text

from engine_ext.bindings.values import PackedHands


cdef struct HandRow:            # As in HAND_LAYOUT.
    int64_t number, deal, button, pot, events, seats, game, level, table, big_blind, notes


cdef struct SeatRow:            # As in SEAT_LAYOUT.
    int64_t bot, stack, payout, player, chair


cdef struct NoteRow:            # As in NOTE_LAYOUT.
    int64_t event, seat, size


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


cdef int64_t next_event_of(int seat, const Log* log, size_t index, int64_t event) noexcept:
    """The seat's first event from this one on, which starts at `index`; or else the last."""
    while log.entry[index].seat != seat and (index := event_end(log, index)) < log.count:
        event += 1
    return event


cdef int64_t add_notes(Recorder recorder, const MoveLog* notes, const Log* log) except -1:
    """A note goes with its seat's next event. That is the move, or the show of rows once set."""
    cdef MoveReader reader = MoveReader(notes.byte, notes.byte + notes.count)
    cdef size_t index = 0, entry, end
    cdef int64_t event = 0, count = 0, size
    cdef int seat
    while reader.byte != reader.end:
        entry = read_number(&reader)
        seat = read_code(&reader)
        size = skip_text(&reader)
        while (end := event_end(log, index)) <= entry and end < log.count:
            index, event = end, event + 1
        (<NoteRow*>reserve(recorder.notes, sizeof(NoteRow)))[0] = NoteRow(
            next_event_of(seat, log, index, event), seat, size
        )
        memcpy(reserve(recorder.note_texts, size), reader.byte - size, size)
        count += 1
    return count


cdef int add_scores(Recorder recorder, const Public* public) except -1:
    cdef int seats = public.seats, index
    cdef int64_t* scores = <int64_t*>reserve(recorder.scores, seats * seats * sizeof(int64_t))
    for index in range(seats * seats):
        scores[index] = public.scores[index // seats][index % seats]
    return 0


cdef tuple buffers(Recorder recorder):
    """The recorder's buffers, in the order of PackedHands."""
    return (
        recorder.hands, recorder.seats, recorder.scores,
        recorder.held_cards, recorder.events, recorder.event_cards,
        recorder.notes, recorder.note_texts,
    )


cdef int empty(Recorder recorder) except -1:
    recorder.hands, recorder.seats, recorder.scores = bytearray(), bytearray(), bytearray()
    recorder.held_cards, recorder.events = bytearray(), bytearray()
    recorder.event_cards = bytearray()
    recorder.notes, recorder.note_texts = bytearray(), bytearray()
    return 0


cdef inline int make_room(Recorder recorder) except -1:
    cdef Py_ssize_t size = len(recorder.events) + len(recorder.seats) + len(recorder.hands)
    if size + len(recorder.note_texts) >= recorder.piece_bytes:
        recorder.spill(recorder.take())
    return 0


@cython.final
@cython.auto_pickle(False)
cdef class Recorder:
    """Packs the hands that are to be kept into flat buffers.

    It holds about `piece_bytes` of hands at most, and gives each full piece to `spill`.

    Of the `hand_numbers` that are set aside for an event, it keeps the first `per_event`.
    """

    def __cinit__(self, longest, hand_numbers, per_event, piece_bytes, spill):
        self.longest, self.hand_numbers, self.per_event = longest, hand_numbers, per_event
        self.piece_bytes, self.spill = piece_bytes, spill
        empty(self)

    cdef int add(self, const Table* table, int64_t number, const Label* label) except -1:
        cdef const Public* public = &table.dealer.hand.public
        cdef const Log* log = &table.dealer.log
        cdef const int64_t* stacks = &table.setup[public.button].stack[0]
        cdef int seats = public.seats, seat
        cdef int64_t pot = 0
        cdef size_t index
        if log.out_of_memory or table.notes.out_of_memory:
            raise MemoryError("the hand's history does not fit in memory")
        if log.count > self.longest or number % self.hand_numbers >= self.per_event:
            return 0
        make_room(self)
        self.count += 1
        for index in range(log.count):
            pot += log.entry[index].amount * (log.entry[index].kind == WON)
        cdef int64_t events = add_events(self, log)
        cdef int64_t notes = add_notes(self, &table.notes, log) if table.notes.count else 0
        (<HandRow*>reserve(self.hands, sizeof(HandRow)))[0] = HandRow(
            number, table.deal, public.button, pot, events, seats, label.game, label.level,
            label.table, public.last_blind if table.dealer.rules.blind_count else NO_SEAT, notes,
        )
        cdef SeatRow* rows = <SeatRow*>reserve(self.seats, seats * sizeof(SeatRow))
        cdef char* text = reserve(self.held_cards, (seats + 1) * (2 * MAX_HELD + 1))
        for seat in range(seats):
            rows[seat] = SeatRow(
                label.entrant[seat], stacks[seat], public.stack[seat] - stacks[seat],
                label.player[seat], label.chair[seat],
            )
            text = spell_cards(text, &table.dealer.hand.hole[seat])
        trim(self.held_cards, spell_cards(text, &public.board))
        if log.entry[log.count - 1].kind == SCORED:
            add_scores(self, public)
        return 0

    def absorb(self, Recorder other not None):
        """Move another's hands to the end of this one's."""
        if other.count:
            make_room(self)
        for own, theirs in zip(buffers(self), other.take()):
            own += theirs
        self.count, other.count = self.count + other.count, 0

    def take(self):
        """What has been recorded since the last call."""
        packed = PackedHands(*buffers(self))
        empty(self)
        return packed
