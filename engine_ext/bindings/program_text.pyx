"""What programs are sent, written straight from a view: JSON messages, and the ACPC's states."""
cimport cython
from cpython.mem cimport PyMem_Free
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcmp

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.observation cimport HandResult, Observation, SeatView
from engine_ext.bindings.text cimport Text, put, put_bytes, put_float, put_number, put_part, taken
from engine_ext.cards.bits cimport lowest_bit
from engine_ext.cards.card cimport CARD_MASK, MAX_SEATS, Cards
from engine_ext.game.events cimport (
    CALLED, CHECKED, DEALT_BOARD, DEALT_DOWN, FOLDED, NO_CARD, NO_SEAT, OPENED, RAISED, SHOWED,
    Entry, Log, event_end, is_hidden_from
)
from engine_ext.game.rules cimport FIXED_LIMIT
from engine_ext.game.state cimport Public, bet_of, is_betting
from engine_ext.game.view cimport View, is_to_act, opponents_of
from engine_ext.game.view_key cimport key_text

import json

from engine_ext.bindings import values
from engine_ext.cards import notation

cdef enum:                      # The fields of a message, in the order that they are sent.
    ANTE, BETS, BIG_RAISE_TO, BLINDS, BOARD, BUTTON, CAN_RAISE, CARD_COUNTS, DECISION, EVENT
    FATAL_RANKS, HAND_NUMBER, HISTORY, HOLE, KEY, LIMIT, LIVE, MATCH_LENGTH, MAX_RAISE_TO
    MIN_RAISE_TO, OPPONENTS, PAYOUTS, PLAYERS, POT, ROUND, SCORES, SEAT, SEATS, SHOWN, SMALL_BET
    STACKS, TIME_LEFT, TO_CALL, TO_CHOOSE, UP_CARDS, VARIANT, WILD_CARDS, WILD_RANKS
    FIELDS


cdef bytes as_json(value):
    return json.dumps(value, separators=(",", ":")).encode()


FIELD_NAMES = """
    ante bets big_raise_to blinds board button can_raise card_counts decision event
    fatal_ranks hand_number history hole key limit live match_length max_raise_to
    min_raise_to opponents payouts players pot round scores seat seats shown small_bet
    stacks time_left to_call to_choose up_cards variant wild_cards wild_ranks
""".split()


cdef tuple labels_for(kind, wanted):
    """By field, what goes before its value, or None if it is not sent with such a view."""
    return tuple([
        f',"{name}":'.encode() if name in wanted and hasattr(kind, name) else None
        for name in FIELD_NAMES
    ])


cdef tuple KINDS = tuple([as_json(kind) for kind in values.EVENT_KINDS])
cdef tuple DECISIONS = tuple([as_json(decision) for decision in values.DECISIONS])
cdef bytes CARD_NAMES = "".join(notation.CARDS).encode()


cdef inline int put_card(Text* text, int card) except -1:
    return put_part(text, <const char*>CARD_NAMES + 2 * card, 2)


# JSON. Each item of a list or an object is followed by a comma, and `close` takes the last away.

cdef inline int close(Text* text, const char* bracket) except -1:
    text.size -= text.byte[text.size - 1] == c','
    return put(text, bracket)


cdef inline int put_item(Text* text, int64_t number) except -1:
    put_number(text, number)
    return put(text, ",")


cdef inline int put_card_item(Text* text, int card) except -1:
    put(text, '"')
    put_card(text, card)
    return put(text, '",')


cdef int put_cards(Text* text, const Cards* cards) except -1:
    cdef int place
    put(text, "[")
    for place in range(cards.count):
        put_card_item(text, cards.card[place])
    return close(text, "]")


cdef int put_members(Text* text, uint32_t mask, int lowest) except -1:
    """The list of the mask's bits, counted from `lowest`."""
    put(text, "[")
    while mask:
        put_item(text, lowest + lowest_bit(mask))
        mask &= mask - 1
    return close(text, "]")


cdef int put_event_cards(Text* text, const Log* log, size_t start, int viewer) except -1:
    cdef size_t index
    put(text, "[")
    if log.entry[start].card != NO_CARD and not is_hidden_from(&log.entry[start], viewer):
        for index in range(start, event_end(log, start)):
            put_card_item(text, log.entry[index].card)
    return close(text, "]")


cdef int64_t put_history(Text* text, const Log* log, int viewer) except -1:
    """Returns how many events it has."""
    cdef size_t start, end = 0
    cdef int64_t count = 0
    cdef const Entry* entry
    put(text, "[")
    while end < log.count:
        start, end = end, event_end(log, end)
        entry = &log.entry[start]
        if entry.kind == DEALT_DOWN:
            continue
        count += 1
        put(text, '{"kind":')
        put_bytes(text, <bytes>KINDS[entry.kind])
        put(text, ',"seat":')
        if entry.seat == NO_SEAT:
            put(text, "null")
        else:
            put_number(text, entry.seat)
        put(text, ',"amount":')
        put_number(text, entry.amount)
        put(text, ',"cards":')
        put_event_cards(text, log, start, viewer)
        put(text, ',"round":')
        put_number(text, entry.round)
        put(text, "},")
    close(text, "]")
    return count


cdef int put_shown(Text* text, const Log* log, int viewer) except -1:
    cdef size_t start, end = 0
    put(text, "{")
    while end < log.count:
        start, end = end, event_end(log, end)
        if log.entry[start].kind == SHOWED:
            put(text, '"')
            put_number(text, log.entry[start].seat)
            put(text, '":')
            put_event_cards(text, log, start, viewer)
            put(text, ",")
    return close(text, "}")


cdef inline int64_t number_in(SeatView seen, int field) noexcept:
    cdef const Public* public = seen.view.public
    cdef bint acts = is_to_act(&seen.view)
    if field == ANTE:
        return seen.view.rules.ante
    elif field == BIG_RAISE_TO:
        return public.big_raise_to * acts
    elif field == BUTTON:
        return public.button
    elif field == HAND_NUMBER:
        return seen.hand_number
    elif field == MAX_RAISE_TO:
        return public.max_raise_to * acts
    elif field == MIN_RAISE_TO:
        return public.min_raise_to * acts
    elif field == OPPONENTS:
        return opponents_of(&seen.view)
    elif field == POT:
        return public.pot
    elif field == ROUND:
        return public.round
    elif field == SEAT:
        return seen.view.seat
    elif field == SEATS:
        return public.seats
    elif field == SMALL_BET:
        return seen.view.rules.small_bet
    elif field == TO_CALL:
        return public.to_call * acts
    return public.to_choose * (acts and not is_betting(public))


cdef int put_by_seat(Text* text, SeatView seen, int field) except -1:
    cdef const Public* public = seen.view.public
    cdef int seat
    put(text, "[")
    for seat in range(public.seats):
        if field == BETS:
            put_number(text, bet_of(public, seat))
        elif field == CARD_COUNTS:
            put_number(text, public.held[seat])
        elif field == PAYOUTS:
            put_number(text, public.stack[seat] - (<HandResult>seen).started_with[seat])
        elif field == STACKS:
            put_number(text, public.stack[seat])
        else:
            put_cards(text, &public.up[seat])
        put(text, ",")
    return close(text, "]")


cdef int put_wild_cards(Text* text, const View* view) except -1:
    cdef int place
    put(text, "[")
    for place in range(view.hole.count):
        if view.public.wild & CARD_MASK[view.hole.card[place]]:
            put_card_item(text, view.hole.card[place])
    return close(text, "]")


cdef int check_log(const Log* log) except -1:
    if log.out_of_memory:
        raise MemoryError("the hand's history does not fit in memory")
    return 0


@cython.final
@cython.auto_pickle(False)
cdef class Fields:
    """The fields of one view, each as `,"name":value`. One that the view lacks is empty."""

    cdef Text text
    cdef size_t start[FIELDS + 1]
    cdef int64_t hand_number, events

    def __dealloc__(self):
        PyMem_Free(self.text.byte)

    cdef inline size_t size(self, int field) noexcept:
        return self.start[field + 1] - self.start[field]

    cdef inline const char* text_of(self, int field) noexcept:
        return self.text.byte + self.start[field]

    cdef inline bint is_as_in(self, Fields other, int field) noexcept:
        cdef size_t size = self.size(field)
        return size == other.size(field) and not memcmp(
            self.text_of(field), other.text_of(field), size
        )


@cython.final
@cython.auto_pickle(False)
cdef class JsonWriter:
    """Writes the messages for one program. With `only_new`, it keeps each table's last fields."""

    cdef bint only_new, names_tables
    cdef tuple decision_labels, result_labels
    cdef Text line
    cdef Fields fields
    cdef dict last              # By table.
    # The text of what seldom changes, and what that was written for.
    cdef Game game
    cdef bytes blinds, limit, variant, key_start
    cdef tuple company
    cdef bytes players, event

    def __init__(self, bint only_new=False, bint names_tables=False, wanted=FIELD_NAMES):
        self.only_new, self.names_tables = only_new, names_tables
        self.decision_labels = labels_for(Observation, wanted)
        self.result_labels = labels_for(HandResult, wanted)
        self.fields, self.last, self.event = Fields(), {}, b"null"

    def __dealloc__(self):
        PyMem_Free(self.line.byte)

    def decision(self, Observation obs not None, double random):
        """A line that asks for one decision."""
        self.line.size = 0
        put(&self.line, '{"type":"decision",')
        self.put_question(obs, random, 0)
        put(&self.line, "}\n")
        return taken(&self.line)

    def decisions(self, list views not None, list rngs not None, list tables not None):
        """A line that asks for a decision at each of these tables."""
        cdef Py_ssize_t index
        self.line.size = 0
        put(&self.line, '{"type":"decisions","decisions":[')
        for index in range(len(views)):
            put(&self.line, '{"table":')
            put_item(&self.line, tables[index])
            self.put_question(<Observation?>views[index], rngs[index].random(), tables[index])
            put(&self.line, "},")
        close(&self.line, "]}\n")
        return taken(&self.line)

    def result(self, HandResult result not None):
        """A line that tells how a hand has ended. Whoever is told that has only one table."""
        self.line.size = 0
        put(&self.line, '{"type":"result"')
        if self.names_tables:
            put(&self.line, ',"table":0')
        self.put_view(result, 0)
        put(&self.line, "}\n")
        return taken(&self.line)

    cdef int put_question(self, Observation obs, double random, object table) except -1:
        put(&self.line, '"random":')
        put_float(&self.line, random)
        return self.put_view(obs, table)

    cdef int put_view(self, SeatView seen, object table) except -1:
        cdef Fields now = self.fields, last
        cdef int field
        self.fill(now, seen)
        if not self.only_new:
            return put_part(&self.line, now.text.byte, now.text.size)
        last = self.last.get(table) or Fields()
        for field in range(FIELDS):
            if not now.size(field):
                continue
            if field == HISTORY:
                self.put_new_events(now, last)
            elif not now.is_as_in(last, field):
                put_part(&self.line, now.text_of(field), now.size(field))
        self.last[table], self.fields = now, last
        return 0

    cdef int put_new_events(self, Fields now, Fields last) except -1:
        """It is the texts that are compared, so what is left out depends on no hidden card."""
        cdef size_t start = len(<bytes>self.result_labels[HISTORY]) + 1, end = now.size(HISTORY)
        cdef int64_t known = 0
        if last.events and now.hand_number == last.hand_number and last.size(HISTORY) <= end:
            if not memcmp(now.text_of(HISTORY), last.text_of(HISTORY), last.size(HISTORY) - 1):
                known, start = last.events, min(last.size(HISTORY), end - 1)
        put(&self.line, ',"known_events":')
        put_number(&self.line, known)
        put(&self.line, ',"new_events":[')
        return put_part(&self.line, now.text_of(HISTORY) + start, end - start)

    cdef int fill(self, Fields fields, SeatView seen) except -1:
        cdef tuple labels = self.result_labels if type(seen) is HandResult else self.decision_labels
        cdef int field
        check_log(seen.log)
        if seen.game is not self.game:
            self.blinds, self.limit = as_json(seen.blinds), as_json(seen.limit)
            self.variant, self.key_start, self.game = as_json(seen.variant), None, seen.game
        if seen.company is not self.company:
            self.players = None if seen.company is None else as_json(seen.players)
            self.event, self.company = as_json(seen.event and seen.event._asdict()), seen.company
        fields.text.size, fields.hand_number = 0, seen.hand_number
        for field in range(FIELDS):
            fields.start[field] = fields.text.size
            if (label := labels[field]) is not None:
                put_bytes(&fields.text, <bytes>label)
                self.put_value(fields, seen, field)
        fields.start[FIELDS] = fields.text.size
        return 0

    cdef inline int put_value(self, Fields fields, SeatView seen, int field) except -1:
        cdef Text* text = &fields.text
        cdef const View* view = &seen.view
        cdef const Public* public = view.public
        if field in (BETS, CARD_COUNTS, PAYOUTS, STACKS, UP_CARDS):
            put_by_seat(text, seen, field)
        elif field == BLINDS:
            put_bytes(text, self.blinds)
        elif field == BOARD:
            put_cards(text, &public.board)
        elif field == CAN_RAISE:
            put_bytes(text, b"true" if number_in(seen, MAX_RAISE_TO) > 0 else b"false")
        elif field == DECISION:
            put_bytes(text, <bytes>DECISIONS[public.decision * is_to_act(view)])
        elif field == EVENT:
            put_bytes(text, self.event)
        elif field == FATAL_RANKS:
            put_members(text, public.fatal_ranks, 2)
        elif field == HISTORY:
            fields.events = put_history(text, seen.log, view.seat)
        elif field == HOLE:
            put_cards(text, view.hole)
        elif field == KEY:
            self.put_key(text, seen)
        elif field == LIMIT:
            put_bytes(text, self.limit)
        elif field == LIVE:
            put_members(text, public.live, 0)
        elif field == MATCH_LENGTH:
            if seen.match_hands:
                return put_number(text, seen.match_hands)
            put(text, "null")
        elif field == PLAYERS:
            if self.players is None:
                return put_members(text, (1 << public.seats) - 1, 0)
            put_bytes(text, self.players)
        elif field == SCORES:
            put_bytes(text, b"null" if view.rules.small_bet else as_json(seen.scores))
        elif field == SHOWN:
            put_shown(text, seen.log, view.seat)
        elif field == TIME_LEFT:  # JSON has no infinity.
            if isfinite(seen.time_left):
                return put_float(text, seen.time_left)
            put(text, "null")
        elif field == VARIANT:
            put_bytes(text, self.variant)
        elif field == WILD_CARDS:
            put_wild_cards(text, view)
        elif field == WILD_RANKS:
            put_members(text, public.wild_ranks, 2)
        else:
            put_number(text, number_in(seen, field))
        return 0

    cdef int put_key(self, Text* text, SeatView obs) except -1:
        """Its start names the game. The rest is letters and digits, which need no escapes."""
        cdef str rest = key_text(&obs.view, obs.log)
        if self.key_start is None:
            self.key_start = as_json(obs.key.removesuffix(rest))[:-1]
        put_bytes(text, self.key_start)
        put_bytes(text, rest.encode("ascii"))
        return put(text, '"')


@cython.final
@cython.auto_pickle(False)
cdef class AcpcWriter:
    """Writes the states for one program: at each hand's start, and after each action."""

    cdef readonly int64_t base  # The total bet in the rounds before the latest state's.
    cdef int64_t hand, told     # The hand's number, and how many of its states are written.
    cdef Text lines, betting, board
    cdef Text holes[MAX_SEATS]  # By position.
    cdef bytes question         # The lines of the latest question.
    cdef Py_ssize_t last_start  # Where the last of them starts.

    def __dealloc__(self):
        PyMem_Free(self.lines.byte)
        PyMem_Free(self.betting.byte)
        PyMem_Free(self.board.byte)
        for position in range(MAX_SEATS):
            PyMem_Free(self.holes[position].byte)

    def decision(self, Observation obs not None):
        """All the lines that it has not been sent, up to the state that it must answer."""
        self.catch_up(obs)
        self.question = taken(&self.lines)
        return self.question

    def action_in(self, bytes line not None):
        """What follows that state and a colon in this line, or None if it does not start so."""
        cdef Py_ssize_t size = len(self.question) - self.last_start - 2
        cdef const char* heard = line
        if len(line) <= size or heard[size] != c':':
            return None
        if memcmp(heard, <const char*>self.question + self.last_start, size):
            return None
        return heard[size + 1:len(line)]

    def end_hand(self, SeatView seen not None):
        """Add the hand's last states to those that are held. Returns how many bytes those are."""
        self.catch_up(seen)
        self.hand, self.told = self.hand + 1, 0
        return self.lines.size

    def take_held(self):
        return taken(&self.lines)

    cdef int catch_up(self, SeatView seen) except -1:
        cdef const Log* log = seen.log
        cdef const Entry* entry
        cdef size_t start, end = 0, held = self.lines.size
        cdef int64_t state = 0, high = seen.view.rules.small_bet
        cdef int place
        cdef Text* hole
        check_log(log)
        self.base = self.betting.size = self.board.size = 0
        for place in range(seen.view.public.seats):
            self.holes[place].size = 0
        hole = &self.holes[position_of(seen, seen.view.seat)]
        for place in range(seen.view.hole.count):
            put_card(hole, seen.view.hole.card[place])
        while end < log.count:
            start, end = end, event_end(log, end)
            entry = &log.entry[start]
            if FOLDED <= entry.kind <= RAISED:
                if not self.told and entry.seat == seen.view.seat:
                    # Started in mid-hand, it must not be asked again for earlier turns.
                    self.lines.size = held
                elif state >= self.told:
                    self.put_state(seen)
                state += 1
            if entry.kind == FOLDED:
                put(&self.betting, "f")
            elif entry.kind in (CHECKED, CALLED):
                put(&self.betting, "c")
            elif entry.kind in (OPENED, RAISED):
                high = entry.amount
                put(&self.betting, "r")
                if seen.view.rules.limit != FIXED_LIMIT:
                    put_number(&self.betting, self.base + high)
            elif entry.kind == DEALT_BOARD:
                self.base, high = self.base + high, 0
                put(&self.betting, "/")
                put(&self.board, "/")
                put_dealt(&self.board, entry, end - start)
            elif entry.kind == SHOWED:
                hole = &self.holes[position_of(seen, entry.seat)]
                hole.size = 0
                put_dealt(hole, entry, end - start)
        self.last_start, self.told = self.lines.size, state + 1
        return self.put_state(seen)

    cdef int put_state(self, SeatView seen) except -1:
        cdef Text* lines = &self.lines
        cdef int position
        put(lines, "MATCHSTATE:")
        put_number(lines, position_of(seen, seen.view.seat))
        put(lines, ":")
        put_number(lines, self.hand)
        put(lines, ":")
        put_part(lines, self.betting.byte, self.betting.size)
        for position in range(seen.view.public.seats):
            put_part(lines, "|" if position else ":", 1)
            put_part(lines, self.holes[position].byte, self.holes[position].size)
        put_part(lines, self.board.byte, self.board.size)
        return put(lines, "\r\n")


cdef inline int position_of(SeatView seen, int seat) noexcept:
    """Counted from 0, on the button's left."""
    cdef int position = seat - seen.view.public.button - 1
    return position + seen.view.public.seats if position < 0 else position


cdef int put_dealt(Text* text, const Entry* entry, size_t count) except -1:
    cdef size_t index
    for index in range(count if entry.card != NO_CARD else 0):
        put_card(text, entry[index].card)
    return 0
