"""Writes what a seat knows as a series of fields, each a letter and a number."""
from cpython.mem cimport PyMem_Free, PyMem_Malloc

from engine_ext.cards.bits cimport bit, lowest_bit
from engine_ext.cards.card cimport CARD_MASK, MAX_HELD, MAX_SEATS, UNKNOWN, Cards
from engine_ext.cards.rng cimport scramble
from engine_ext.game.events cimport (
    DEALT_BOARD, DEALT_DOWN, DEALT_UP, DISCARDED, NO_CARD, NO_SEAT, PASSED, SHOWED, TURNED_UP,
    Entry, event_end, is_hidden_from
)
from engine_ext.game.state cimport Public
from engine_ext.game.view cimport is_to_act

cdef enum:
    FIELD_SIZE = 21             # A letter, and the digits of any number.
    ENTRY_FIELDS = 4
    OTHER_FIELDS = 16 + MAX_SEATS + MAX_HELD


cdef struct Writer:
    uint64_t hash
    char* text                  # Where the next field goes, or NULL if only the hash is wanted.
    bint in_order               # Whether cards that come together are written as they came.
    uint64_t dealt              # The seat's latest down cards, not yet written: a bit for each.
    uint64_t held               # A mask of the cards that the log shows the seat to hold.


cdef inline void write(Writer* writer, char letter, uint64_t number) noexcept nogil:
    cdef uint64_t rest = number // 10
    cdef int digits = 1, place
    if writer.text == NULL:
        writer.hash = scramble(writer.hash + (number << 8 | letter))
        return
    while rest:
        digits, rest = digits + 1, rest // 10
    writer.text[0] = letter
    for place in range(digits, 0, -1):
        writer.text[place] = c'0' + number % 10
        number //= 10
    writer.text += digits + 1


cdef inline void write_set(Writer* writer, char letter, uint64_t cards) noexcept nogil:
    while cards:
        write(writer, letter, lowest_bit(cards))
        cards &= cards - 1


cdef inline int from_button(const Public* public, int seat) noexcept nogil:
    return seat - public.button + (public.seats if seat < public.button else 0)


cdef void write_table(Writer* writer, const View* view) noexcept nogil:
    cdef const Public* public = view.public
    cdef int index
    write(writer, c'P', from_button(public, view.seat))
    for index in range(public.seats):
        write(writer, c'S', public.stack[(public.button + index) % public.seats])
    if is_to_act(view):
        write(writer, c'D', public.decision)
        write(writer, c'R', public.min_raise_to)
        write(writer, c'R', public.max_raise_to)
        write(writer, c'R', public.big_raise_to)


cdef void note_own_card(Writer* writer, const Entry* entry) noexcept nogil:
    if entry.card >= UNKNOWN:
        return
    if entry.kind in (DISCARDED, PASSED):
        writer.held &= ~CARD_MASK[entry.card]
    elif entry.kind in (DEALT_DOWN, DEALT_UP, TURNED_UP):
        writer.held |= CARD_MASK[entry.card]
    if entry.kind == DEALT_DOWN and writer.in_order:
        write(writer, c'h', entry.card)
    elif entry.kind == DEALT_DOWN:
        writer.dealt |= <uint64_t>1 << entry.card


cdef void write_event(
    Writer* writer, const View* view, const Entry* entry, size_t count
) noexcept nogil:
    cdef bint is_set = entry.kind in (DISCARDED, PASSED) or not writer.in_order and (
        entry.kind == DEALT_BOARD or entry.kind == SHOWED and view.rules.is_flop_game
    )
    cdef int position = 0 if entry.seat == NO_SEAT else from_button(view.public, entry.seat)
    cdef uint64_t cards = 0
    cdef size_t index
    write_set(writer, c'h', writer.dealt)
    writer.dealt = 0
    write(writer, c'e', MAX_SEATS * entry.kind + position)
    if entry.amount:
        write(writer, c'a' if entry.amount > 0 else c'm', max(entry.amount, -entry.amount))
    if entry.card == NO_CARD or is_hidden_from(entry, view.seat):
        return
    for index in range(count):
        if is_set:
            cards |= <uint64_t>1 << entry[index].card
        else:
            write(writer, c'c', entry[index].card)
    write_set(writer, c'c', cards)


cdef inline bint has_set_rows(const View* view) noexcept nogil:
    return not (view.rules.small_bet or is_to_act(view) or view.public.pending & bit(view.seat))


cdef void write_key(Writer* writer, const View* view, const Log* log) noexcept nogil:
    cdef const Cards* hole = view.hole
    cdef size_t start, end = 0, index, reshuffled = first_reshuffled(view.rules, log)
    cdef int place
    write_table(writer, view)
    while end < log.count:
        start, end = end, event_end(log, end)
        writer.in_order |= end > reshuffled
        if log.entry[start].seat == view.seat:
            for index in range(start, end):
                note_own_card(writer, &log.entry[index])
        if log.entry[start].kind != DEALT_DOWN:
            write_event(writer, view, &log.entry[start], end - start)
    write_set(writer, c'h', writer.dealt)
    # The log does not have the cards that were passed to the seat, nor the rows that it has set.
    for place in range(hole.count):
        if not writer.held & CARD_MASK[hole.card[place]] or has_set_rows(view):
            write(writer, c'k', hole.card[place])


cdef uint64_t key_hash(const View* view, const Log* log, bint literal) noexcept nogil:
    cdef Writer writer = Writer(0, NULL, literal, 0, 0)
    if literal:
        write(&writer, c'B', view.public.button)
    write_key(&writer, view, log)
    return writer.hash


cdef str key_text(const View* view, const Log* log):
    cdef char* text = <char*>PyMem_Malloc(FIELD_SIZE * (ENTRY_FIELDS * log.count + OTHER_FIELDS))
    cdef Writer writer = Writer(0, text, False, 0, 0)
    if text == NULL:
        raise MemoryError
    try:
        write_key(&writer, view, log)
        return text[:writer.text - text].decode("ascii")
    finally:
        PyMem_Free(text)
