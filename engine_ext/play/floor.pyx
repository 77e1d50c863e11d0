"""Moving players between an event's tables. Each move takes the same time in any size of field."""
from engine_ext.cards.bits cimport bit, lowest_bit
from engine_ext.cards.rng cimport below
from engine_ext.game.state cimport seat_after, seat_before
from engine_ext.play.button cimport markers_at

cdef enum:
    NO_TABLE = -1


cdef inline void link(Floor* floor, int number) noexcept nogil:
    cdef Felt* table = &floor.table[number]
    table.previous, table.next = NO_TABLE, floor.first_of_size[table.size]
    if table.next != NO_TABLE:
        floor.table[table.next].previous = number
    floor.first_of_size[table.size] = number


cdef inline void unlink(Floor* floor, int number) noexcept nogil:
    cdef Felt* table = &floor.table[number]
    if table.previous == NO_TABLE:
        floor.first_of_size[table.size] = table.next
    else:
        floor.table[table.previous].next = table.next
    if table.next != NO_TABLE:
        floor.table[table.next].previous = table.previous


cdef inline int table_of_size(const Floor* floor, int size, int step) noexcept nogil:
    """A table of this size, or else of the nearest size in the direction of `step`."""
    while floor.first_of_size[size] == NO_TABLE:
        size += step
    return floor.first_of_size[size]


cdef inline uint32_t empty_chairs(const Floor* floor, const Felt* table) noexcept nogil:
    return (bit(floor.chairs) - 1) ^ table.seated


cdef inline int any_chair(Floor* floor, uint32_t chairs, int count) noexcept nogil:
    cdef int _
    for _ in range(below(&floor.stream, count) if count > 1 else 0):
        chairs &= chairs - 1
    return lowest_bit(chairs)


cdef void set_tables(Floor* floor, int tables, int players, const int* names) noexcept nogil:
    """Which tables are short, and where their buttons are, favours no chair."""
    cdef int first = below(&floor.stream, tables), index, number, place, chair, button
    cdef Felt* table
    floor.players, floor.tables = players, tables
    for index in range(floor.chairs + 1):
        floor.first_of_size[index] = NO_TABLE
    for index in range(tables):
        number = first + index - tables * (first + index >= tables)
        table = &floor.table[number]
        floor.open[number] = table.index = number
        table.seated = table.size = 0
        place = index
        while place < players:
            chair = any_chair(floor, empty_chairs(floor, table), floor.chairs - table.size)
            table.player[chair] = place if names == NULL else names[place]
            table.seated |= bit(chair)
            table.size += 1
            place += tables
        button = any_chair(floor, table.seated, table.size)
        table.markers = markers_at(table.seated, seat_before(table.seated, button))
        link(floor, number)


cdef void draw_seats(Floor* floor, int players) noexcept nogil:
    set_tables(floor, tables_needed(players, floor.chairs), players, NULL)


cdef void free_chair(Floor* floor, int table, int chair) noexcept nogil:
    unlink(floor, table)
    floor.table[table].seated ^= bit(chair)
    floor.table[table].size -= 1
    floor.players -= 1
    link(floor, table)


cdef void take_chair(Floor* floor, int number, int player) noexcept nogil:
    """The one that gets the big blind soonest."""
    cdef Felt* table = &floor.table[number]
    cdef int chair = seat_after(empty_chairs(floor, table), table.markers.leader)
    unlink(floor, number)
    table.player[chair] = player
    table.seated |= bit(chair)
    table.size += 1
    floor.players += 1
    link(floor, number)


cdef void break_table(Floor* floor, int number) noexcept nogil:
    cdef Felt* table = &floor.table[number]
    cdef int chair = table.markers.leader
    unlink(floor, number)
    floor.players -= table.size
    floor.tables -= 1
    floor.open[table.index] = floor.open[floor.tables]
    floor.table[floor.open[table.index]].index = table.index
    while table.seated:
        chair = seat_after(table.seated, chair)
        table.seated ^= bit(chair)
        take_chair(floor, table_of_size(floor, 0, 1), table.player[chair])


cdef void draw_final_table(Floor* floor) noexcept nogil:
    cdef int players[MAX_SEATS]
    cdef int count = 0, index, chair
    cdef const Felt* table
    for index in range(floor.tables):
        table = &floor.table[floor.open[index]]
        for chair in range(floor.chairs):
            if table.seated & bit(chair):
                players[count] = table.player[chair]
                count += 1
    set_tables(floor, 1, count, players)


cdef void balance_tables(Floor* floor) noexcept nogil:
    cdef int smallest, largest, chair
    if floor.tables == 1:
        return
    if floor.players <= floor.chairs:
        draw_final_table(floor)
        return
    while floor.tables > tables_needed(floor.players, floor.chairs):
        break_table(floor, table_of_size(floor, 0, 1))
    while True:
        smallest, largest = table_of_size(floor, 0, 1), table_of_size(floor, floor.chairs, -1)
        if floor.table[largest].size - floor.table[smallest].size <= 1:
            return
        chair = seat_after(floor.table[largest].seated, floor.table[largest].markers.leader)
        free_chair(floor, largest, chair)
        take_chair(floor, smallest, floor.table[largest].player[chair])
