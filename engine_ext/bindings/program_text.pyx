"""What programs are sent, written straight from a view: JSON messages, and the ACPC's states."""
cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, strlen

from engine_ext.bindings.game cimport Game
from engine_ext.bindings.observation cimport HandResult, Observation, SeatView
from engine_ext.cards.card cimport CARD_MASK, MAX_SEATS, RANKS, Cards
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

cdef enum:
    NUMBER_SIZE = 20            # The sign and the digits of any 64-bit number.

cdef enum:                      # The fields of a message, in the order that they are sent.
    ANTE, BETS, BIG_RAISE_TO, BLINDS, BOARD, BUTTON, CAN_RAISE, CARD_COUNTS, DECISION, EVENT
    FATAL_RANKS, HAND_NUMBER, HISTORY, HOLE, KEY, LIMIT, LIVE, MATCH_LENGTH, MAX_RAISE_TO
    MIN_RAISE_TO, OPPONENTS, PAYOUTS, PLAYERS, POT, ROUND, SCORES, SEAT, SEATS, SHOWN, SMALL_BET
    STACKS, TIME_LEFT, TO_CALL, TO_CHOOSE, UP_CARDS, VARIANT, WILD_CARDS, WILD_RANKS
    FIELDS


cdef bytes as_json(value):
    return json.dumps(value, separators=(",", ":")).encode()


cdef tuple KINDS = tuple([as_json(kind) for kind in values.EVENT_KINDS])
cdef tuple DECISIONS = tuple([as_json(decision) for decision in values.DECISIONS])
cdef bytes CARD_NAMES = "".join(notation.CARDS).encode()


cdef struct Text:
    char* byte
    size_t size, room


cdef int grow(Text* text, size_t more) except -1:
    cdef size_t room = 2 * (text.size + more) + 256
    cdef char* grown = <char*>PyMem_Realloc(text.byte, room)
    if grown == NULL:
        raise MemoryError
    text.byte, text.room = grown, room
    return 0


cdef inline int put_part(Text* text, const char* start, size_t size) except -1:
    if text.size + size >= text.room:
        grow(text, size)
    if size:
        memcpy(text.byte + text.size, start, size)
    text.size += size
    return 0


cdef inline int put(Text* text, const char* words) except -1:
    return put_part(text, words, strlen(words))


cdef inline int put_bytes(Text* text, bytes words) except -1:
    return put_part(text, words, len(words))


cdef int put_number(Text* text, int64_t number) except -1:
    cdef char digits[NUMBER_SIZE]
    cdef uint64_t rest = -<uint64_t>number if number < 0 else <uint64_t>number
    cdef int start = NUMBER_SIZE
    if 0 <= number < 10:
        digits[0] = c'0' + number
        return put_part(text, digits, 1)
    while rest:
        start -= 1
        digits[start] = c'0' + rest % 10
        rest //= 10
    if number < 0:
        start -= 1
        digits[start] = c'-'
    return put_part(text, &digits[start], NUMBER_SIZE - start)


cdef inline int put_card(Text* text, int card) except -1:
    return put_part(text, <const char*>CARD_NAMES + 2 * card, 2)


cdef inline bytes taken(Text* text):
    """All of it, which leaves it empty."""
    cdef size_t size = text.size
    text.size = 0
    return text.byte[:size] if size else b""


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
    cdef int member
    put(text, "[")
    for member in range(RANKS if mask else 0):
        if mask >> member & 1:
            put_item(text, lowest + member)
    return close(text, "]")


cdef int put_event_cards(Text* text, const Log* log, size_t start, int viewer) except -1:
    cdef size_t index
    put(text, "[")
    if log.entry[start].card != NO_CARD and not is_hidden_from(&log.entry[start], viewer):
        for index in range(start, event_end(log, start)):
            put_card_item(text, log.entry[index].card)
    return close(text, "]")


cdef int64_t put_history(Text* text, const Log* log, int viewer) except -1:
    """The events, with no brackets round them. Returns how many there are."""
    cdef size_t start, end = 0
    cdef int64_t count = 0
    cdef const Entry* entry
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
    return count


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

    cdef inline bint starts_with(self, int field, Fields other, size_t size) noexcept:
        """Whether so many bytes at the start of the field are the same in both."""
        cdef const char* theirs = other.text.byte + other.start[field]
        return size <= self.size(field) and not memcmp(
            self.text.byte + self.start[field], theirs, size
        )


@cython.final
@cython.auto_pickle(False)
cdef class JsonWriter:
    """Writes the messages for one program. With `only_new`, it keeps each table's last.

    `tables` is 0 unless the program has asked for many at once.
    """

    cdef bint only_new
    cdef int tables
    cdef Text line
    cdef Fields fields
    cdef list last              # By table.
    # The text of what seldom changes, and what that was written for.
    cdef Game game
    cdef bytes blinds, limit, variant, key_start
    cdef tuple company
    cdef bytes players, event

    def __init__(self, bint only_new=False, int tables=0):
        self.only_new, self.tables, self.fields, self.event = only_new, tables, Fields(), b"null"
        self.last = [None] * max(tables, 1)

    def __dealloc__(self):
        PyMem_Free(self.line.byte)

    def decision(self, Observation obs not None, double random):
        """A line that asks for one decision."""
        self.line.size = 0
        put(&self.line, '{"type":"decision",')
        self.put_question(obs, random, 0)
        put(&self.line, "}\n")
        return taken(&self.line)

    def decisions(self, list views not None, list rngs not None):
        """A line that asks for a decision in each of these hands, at a table of its own."""
        cdef bytearray is_taken = bytearray(self.tables)
        cdef Observation obs
        cdef Py_ssize_t index
        cdef int table
        if len(views) > self.tables:
            raise ValueError(f"{len(views)} hands do not fit at {self.tables} tables")
        self.line.size = 0
        put(&self.line, '{"type":"decisions","decisions":[')
        for index in range(len(views)):
            obs = <Observation?>views[index]
            table = self.table_of(obs)
            while is_taken[table]:
                table = (table + 1) % self.tables
            is_taken[table] = True
            put(&self.line, '{"table":')
            put_item(&self.line, table)
            self.put_question(obs, rngs[index].random(), table)
            put(&self.line, "},")
        close(&self.line, "]}\n")
        return taken(&self.line)

    def result(self, HandResult result not None):
        """A line that tells how a hand has ended."""
        self.line.size = 0
        put(&self.line, '{"type":"result"')
        if self.tables:
            put(&self.line, ',"table":')
            put_number(&self.line, self.table_of(result))
        self.put_view(result, self.table_of(result))
        put(&self.line, "}\n")
        return taken(&self.line)

    cdef inline int table_of(self, SeatView seen) noexcept:
        """A hand keeps to one table if it can, so that little is new there."""
        return <uint64_t>seen.hand_number % max(self.tables, 1)

    cdef int put_question(self, Observation obs, double random, int table) except -1:
        put(&self.line, '"random":')
        put_bytes(&self.line, repr(random).encode())
        return self.put_view(obs, table)

    cdef int put_view(self, SeatView seen, int table) except -1:
        cdef Fields now = self.fields, last
        cdef int field
        cdef size_t size
        self.fill(now, seen)
        if not self.only_new:
            return put_part(&self.line, now.text.byte, now.text.size)
        last = self.last[table] or Fields()
        for field in range(FIELDS):
            size = now.size(field)
            if field == HISTORY:
                self.put_new_events(now, last)
            elif size and (size != last.size(field) or not now.starts_with(field, last, size)):
                put_part(&self.line, now.text.byte + now.start[field], size)
        self.last[table], self.fields = now, last
        return 0

    cdef int put_new_events(self, Fields now, Fields last) except -1:
        """The texts are compared, so what is left out cannot depend on a hidden card."""
        cdef size_t known = strlen(',"history":['), end = now.size(HISTORY)
        cdef int64_t events = 0
        cdef const char* history = now.text.byte + now.start[HISTORY]
        if last.events and now.hand_number == last.hand_number:
            if now.starts_with(HISTORY, last, last.size(HISTORY) - 1):
                events, known = last.events, min(last.size(HISTORY), end - 1)
        put(&self.line, ',"known_events":')
        put_number(&self.line, events)
        put(&self.line, ',"new_events":[')
        return put_part(&self.line, history + known, end - known)

    cdef int fill(self, Fields fields, SeatView seen) except -1:
        cdef int field
        cdef Text* text = &fields.text
        cdef bint is_result = isinstance(seen, HandResult)
        check_log(seen.log)
        if seen.game is not self.game:
            self.blinds, self.limit = as_json(seen.blinds), as_json(seen.limit)
            self.variant, self.key_start, self.game = as_json(seen.variant), None, seen.game
        if seen.company is not self.company:
            self.players = None if seen.company is None else as_json(seen.players)
            self.event, self.company = as_json(seen.event and seen.event._asdict()), seen.company
        text.size, fields.hand_number = 0, seen.hand_number
        for field in range(FIELDS):
            fields.start[field] = text.size
            if field == HISTORY:
                put(text, ',"history":[')
                fields.events = put_history(text, seen.log, seen.view.seat)
                close(text, "]")
            elif self.put_common_field(text, field, seen):
                continue
            elif is_result:
                put_result_field(text, field, <HandResult>seen)
            else:
                self.put_decision_field(text, field, <Observation>seen)
        fields.start[FIELDS] = text.size
        return 0

    cdef inline bint put_common_field(self, Text* text, int field, SeatView seen) except -1:
        """Returns False if it is not one that every view has."""
        cdef const View* view = &seen.view
        cdef const Public* public = view.public
        cdef int seat, place
        if field == ANTE:
            put(text, ',"ante":')
            put_number(text, view.rules.ante)
        elif field == BLINDS:
            put(text, ',"blinds":')
            put_bytes(text, self.blinds)
        elif field == BOARD:
            put(text, ',"board":')
            put_cards(text, &public.board)
        elif field == BUTTON:
            put(text, ',"button":')
            put_number(text, public.button)
        elif field == CARD_COUNTS:
            put(text, ',"card_counts":[')
            for seat in range(public.seats):
                put_item(text, public.held[seat])
            close(text, "]")
        elif field == EVENT:
            put(text, ',"event":')
            put_bytes(text, self.event)
        elif field == FATAL_RANKS:
            put(text, ',"fatal_ranks":')
            put_members(text, public.fatal_ranks, 2)
        elif field == HAND_NUMBER:
            put(text, ',"hand_number":')
            put_number(text, seen.hand_number)
        elif field == HOLE:
            put(text, ',"hole":')
            put_cards(text, view.hole)
        elif field == LIMIT:
            put(text, ',"limit":')
            put_bytes(text, self.limit)
        elif field == LIVE:
            put(text, ',"live":')
            put_members(text, public.live, 0)
        elif field == MATCH_LENGTH and seen.match_hands:
            put(text, ',"match_length":')
            put_number(text, seen.match_hands)
        elif field == MATCH_LENGTH:
            put(text, ',"match_length":null')
        elif field == PLAYERS and self.players is None:
            put(text, ',"players":')
            put_members(text, (1 << public.seats) - 1, 0)
        elif field == PLAYERS:
            put(text, ',"players":')
            put_bytes(text, self.players)
        elif field == SEAT:
            put(text, ',"seat":')
            put_number(text, view.seat)
        elif field == SEATS:
            put(text, ',"seats":')
            put_number(text, public.seats)
        elif field == SMALL_BET:
            put(text, ',"small_bet":')
            put_number(text, view.rules.small_bet)
        elif field == STACKS:
            put(text, ',"stacks":[')
            for seat in range(public.seats):
                put_item(text, public.stack[seat])
            close(text, "]")
        elif field == TIME_LEFT and isfinite(seen.time_left):
            put(text, ',"time_left":')
            put_bytes(text, as_json(seen.time_left))
        elif field == TIME_LEFT:
            put(text, ',"time_left":null')  # JSON has no infinity.
        elif field == UP_CARDS:
            put(text, ',"up_cards":[')
            for seat in range(public.seats):
                put_cards(text, &public.up[seat])
                put(text, ",")
            close(text, "]")
        elif field == VARIANT:
            put(text, ',"variant":')
            put_bytes(text, self.variant)
        elif field == WILD_CARDS:
            put(text, ',"wild_cards":[')
            for place in range(view.hole.count):
                if public.wild & CARD_MASK[view.hole.card[place]]:
                    put_card_item(text, view.hole.card[place])
            close(text, "]")
        elif field == WILD_RANKS:
            put(text, ',"wild_ranks":')
            put_members(text, public.wild_ranks, 2)
        else:
            return False
        return True

    cdef inline int put_decision_field(self, Text* text, int field, Observation obs) except -1:
        cdef const Public* public = obs.view.public
        cdef bint acts = is_to_act(&obs.view)
        cdef int seat
        if field == BETS:
            put(text, ',"bets":[')
            for seat in range(public.seats):
                put_item(text, bet_of(public, seat))
            close(text, "]")
        elif field == BIG_RAISE_TO:
            put(text, ',"big_raise_to":')
            put_number(text, public.big_raise_to * acts)
        elif field == CAN_RAISE and acts and public.max_raise_to > 0:
            put(text, ',"can_raise":true')
        elif field == CAN_RAISE:
            put(text, ',"can_raise":false')
        elif field == DECISION:
            put(text, ',"decision":')
            put_bytes(text, <bytes>DECISIONS[public.decision * acts])
        elif field == KEY:
            self.put_key(text, obs)
        elif field == MAX_RAISE_TO:
            put(text, ',"max_raise_to":')
            put_number(text, public.max_raise_to * acts)
        elif field == MIN_RAISE_TO:
            put(text, ',"min_raise_to":')
            put_number(text, public.min_raise_to * acts)
        elif field == OPPONENTS:
            put(text, ',"opponents":')
            put_number(text, opponents_of(&obs.view))
        elif field == POT:
            put(text, ',"pot":')
            put_number(text, public.pot)
        elif field == ROUND:
            put(text, ',"round":')
            put_number(text, public.round)
        elif field == TO_CALL:
            put(text, ',"to_call":')
            put_number(text, public.to_call * acts)
        elif field == TO_CHOOSE:
            put(text, ',"to_choose":')
            put_number(text, public.to_choose if acts and not is_betting(public) else 0)
        return 0

    cdef int put_key(self, Text* text, Observation obs) except -1:
        """Its start names the game. The rest is letters and digits, which need no escapes."""
        cdef str rest = key_text(&obs.view, obs.log)
        if self.key_start is None:
            self.key_start = as_json(obs.key.removesuffix(rest))[:-1]
        put(text, ',"key":')
        put_bytes(text, self.key_start)
        put_bytes(text, rest.encode("ascii"))
        return put(text, '"')


cdef int put_result_field(Text* text, int field, HandResult result) except -1:
    cdef const Log* log = result.log
    cdef size_t start, end = 0
    cdef int seat
    if field == PAYOUTS:
        put(text, ',"payouts":[')
        for seat in range(result.view.public.seats):
            put_item(text, result.view.public.stack[seat] - result.started_with[seat])
        close(text, "]")
    elif field == SCORES:
        scores = result.scores
        put(text, ',"scores":')
        put_bytes(text, b"null" if scores is None else as_json(scores))
    elif field == SHOWN:
        put(text, ',"shown":{')
        while end < log.count:
            start, end = end, event_end(log, end)
            if log.entry[start].kind == SHOWED:
                put(text, '"')
                put_number(text, log.entry[start].seat)
                put(text, '":')
                put_event_cards(text, log, start, result.view.seat)
                put(text, ",")
        close(text, "}")
    return 0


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
