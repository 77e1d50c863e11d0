"""Plays native bots along the lines of betting that have come up before."""
from libc.stdint cimport int8_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memcpy, memset

from engine_ext.cards.bits cimport lowest_bit, prefetch, rarely, several
from engine_ext.cards.card cimport Cards, clear_cards
from engine_ext.cards.deck cimport shuffle_deck
from engine_ext.cards.rng cimport scramble, subkey
from engine_ext.game.betting cimport as_meant, is_legal_bet
from engine_ext.game.phases.dealing cimport deal_board
from engine_ext.game.pots cimport least_paid
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport CALL, HAND_OVER, RAISE, Move, Public
from engine_ext.game.stepper cimport apply_move, redeal, restore_start
from engine_ext.game.view cimport View
from engine_ext.play.known_deals cimport (
    Deal, fill_deal, keep_deals, lay_out_deals, place_of, rank_deal
)
from engine_ext.play.play_stats cimport deed
from engine_ext.play.table cimport (
    AT_FIRST_BET, ILLEGAL_MOVE, PAUSED, SITTING_OVER, Player, Sitting, give_move, run_table
)
from engine_ext.play.tally cimport (
    end_marks, next_deal, pot_of, seed_players, step_sitting, tally_move, tally_pot, tally_result,
    tally_seat, tally_stake
)
from engine_ext.ranking.value cimport with_challenger

cdef enum:
    CACHE_LINE = 64
    BRANCHES = 4                # A fold, a call, and two for raises.
    AT_A_TIME = 32              # Hands whose cards are dealt and ranked before any is played.
    TRIAL_HANDS = 1 << 14
    MOST_STRAYS = TRIAL_HANDS // 8  # With more, the lines cost more than they save.


cdef struct Result:
    int64_t won
    int marks


cdef struct Ending:             # For one set of winners. It has room only for the table's seats.
    uint32_t winners
    int64_t pot
    Ending* other
    Result seat[MAX_SEATS]


cdef struct Edge:
    int64_t amount              # The move, as the bot gave it.
    uint8_t kind
    uint8_t meant               # The kind that it counts as.
    uint8_t marks               # What it adds to its seat's marks,
    uint8_t late_calls, late_raises     # and to its counts after the first round.
    int8_t actor                # In the next state, or -1 at an end.
    uint8_t board               # The next state's.
    State* next                 # NULL if the edge is free.
    Edge* other                 # For another move on the same branch.


cdef union Onward:
    Edge edge[BRANCHES]
    Ending* ending[MAX_SEATS]   # By the first of the winners. A lone winner comes before any tie.


cdef struct State:              # A decision, or a hand's end before the pot is paid.
    Onward onward
    int64_t second_raise        # The total that has the last branch to itself, or 0.
    int board                   # Which of a deal's.
    State* in_bucket
    Public public               # Its board is that of the latest hand to come by.


cdef void* take_memory(Lines* lines, size_t size) noexcept nogil:
    """Zeroed, or NULL if there is no more. An odd number of lines spreads states over a cache."""
    cdef size_t start = lines.used + (-(<size_t>lines.memory + lines.used) & (CACHE_LINE - 1))
    cdef size_t end = start + ((size + CACHE_LINE - 1) // CACHE_LINE | 1) * CACHE_LINE
    if end > lines.size:
        return NULL
    lines.used = end
    return lines.memory + start


cdef void wipe_end(Public* public) noexcept nogil:
    """Leave only what the payout goes by, so that many lines come to the same end."""
    cdef Public end = public[0]
    memset(public, 0, <char*>&public.step - <char*>public)
    public.button, public.live, public.active = end.button, end.live, end.active
    public.base, public.dead, public.departures = end.base, end.dead, end.departures
    memcpy(public.paid, end.paid, sizeof(end.paid))
    memcpy(public.departed, end.departed, end.departures)


cdef State* state_for(Lines* lines, Public* public) noexcept nogil:
    """The one that is kept, or a new one, or NULL. It wipes what the cards have set in `public`."""
    cdef size_t size = <char*>&public.step - <char*>public, index
    cdef uint64_t total = 0, word
    cdef int board = 0
    while lines.deals.board_size[board] != public.board.count:
        board += 1
    if public.decision == HAND_OVER:
        wipe_end(public)
        board = 0
    memset(&public.board, 0, sizeof(Cards))
    for index in range(size // sizeof(word)):
        memcpy(&word, <char*>public + index * sizeof(word), sizeof(word))
        total = scramble(total + word)
    cdef void** bucket = &lines.bucket[total % BUCKETS]
    cdef State* state = <State*>bucket[0]
    while state != NULL:
        memset(&state.public.board, 0, sizeof(Cards))
        if state.board == board and not memcmp(&state.public, public, size):
            return state
        state = state.in_bucket
    if (state := <State*>take_memory(lines, sizeof(State))) != NULL:
        state.board, state.in_bucket = board, <State*>bucket[0]
        memcpy(&state.public, public, size)
        bucket[0] = state
    return state


cdef void start_lines(Lines* lines, Table* table, size_t size, size_t deal_bytes) noexcept nogil:
    cdef const Rules* rules = &table.dealer.rules
    free_lines(lines)
    lines.size, lines.deals.most_bytes = size, deal_bytes
    lines.is_on = (
        size and table.prepared == AT_FIRST_BET and not table.counts_squares
        and not (rules.rake or rules.odd_chips_by_suit or rules.waits_for_shows)
        and lay_out_deals(&lines.deals, rules, &table.fresh_deck, table.seats)
    )


cdef bint make_starts(Lines* lines, const Table* table) noexcept nogil:
    """Memory is taken only now, since many tables never use it."""
    cdef Public start
    cdef int button
    lines.memory = <char*>calloc(lines.size, 1)
    keep_deals(&lines.deals, AT_A_TIME * table.sitting.deal_step)
    if lines.memory == NULL or lines.deals.memory == NULL:
        return False
    for button in range(table.seats):
        start = table.start[button]
        lines.start[button] = state_for(lines, &start)
    return lines.start[table.seats - 1] != NULL


cdef void free_lines(Lines* lines) noexcept nogil:
    free(lines.memory)
    free(lines.deals.memory)
    memset(lines, 0, sizeof(Lines))


cdef void hand_to_stepper(
    Lines* lines, Table* table, const State* state, const Deal* deal
) noexcept nogil:
    """Put the dealer's hand where the stepper would have it at this decision."""
    table.dealer.deck = table.fresh_deck
    shuffle_deck(&table.dealer.deck, deal.key)
    restore_start(&table.dealer, &state.public)
    redeal(&table.dealer)
    clear_cards(&table.dealer.hand.public.board)
    deal_board(&table.dealer, lines.deals.board_size[state.board])


cdef inline Edge* branch_of(State* state, Move move) noexcept nogil:
    cdef int64_t is_second = (move.amount == state.second_raise) & (move.kind >> 1)
    return &state.onward.edge[(move.kind + is_second) & (BRANCHES - 1)]


cdef const Edge* add_edge(
    Lines* lines, Table* table, State* state, const Deal* deal, Move move
) noexcept nogil:
    """Have the stepper make a new move. NULL if it is illegal, or there is no room."""
    if lines.used + 2 * sizeof(State) > lines.size or not is_legal_bet(&state.public, move):
        return NULL
    hand_to_stepper(lines, table, state, deal)
    apply_move(&table.dealer, as_meant(&state.public, move))
    cdef State* next = state_for(lines, &table.dealer.hand.public)
    if move.kind == RAISE and state.onward.edge[RAISE].next != NULL and not state.second_raise:
        state.second_raise = move.amount
    cdef Edge* edge = branch_of(state, move)
    while edge.next != NULL:
        if edge.other == NULL:
            edge.other = <Edge*>take_memory(lines, sizeof(Edge))
        edge = edge.other
    edge.kind, edge.amount, edge.next, edge.board = move.kind, move.amount, next, next.board
    edge.meant = as_meant(&state.public, move).kind
    cdef int done = deed(&state.public, as_meant(&state.public, move))
    if state.public.round:
        edge.late_calls, edge.late_raises = done == CALL, done == RAISE
    else:
        edge.marks = done
    edge.actor = -1 if next.public.decision == HAND_OVER else next.public.actor
    return edge


cdef inline const Edge* edge_for(State* state, Move move) noexcept nogil:
    cdef const Edge* edge = branch_of(state, move)
    while rarely((edge.kind != move.kind) | (edge.amount != move.amount)):
        if (edge := edge.other) == NULL:
            return NULL
    if rarely(edge.next == NULL):
        return NULL
    return edge


cdef void settle_by_stepper(
    Lines* lines, Table* table, const State* last, Move move, State* end, const Deal* deal,
    uint32_t winners,
) noexcept nogil:
    """Make the last move. Where there is one pot, any cards with these winners end the same."""
    cdef const Public* public = &table.dealer.hand.public
    cdef Ending** link = &end.onward.ending[lowest_bit(winners)]
    cdef Ending* ending = NULL
    cdef int64_t won
    cdef int seat
    hand_to_stepper(lines, table, last, deal)
    apply_move(&table.dealer, move)
    tally_result(table, public)
    if not several(public.live) or least_paid(public, public.live) == public.base:
        ending = <Ending*>take_memory(
            lines, sizeof(Ending) - (MAX_SEATS - table.seats) * sizeof(Result)
        )
    if ending == NULL:
        lines.strays += 1
        return
    for seat in range(table.seats):
        won = public.stack[seat] - table.setup[public.button].stack[seat]
        ending.seat[seat] = Result(won, end_marks(public, seat, won))
    while several(winners) and link[0] != NULL:
        link = &link[0].other
    ending.winners, ending.pot, ending.other = winners, pot_of(table, public), link[0]
    link[0] = ending


cdef inline uint32_t winners_at(
    const Lines* lines, int seats, const State* end, Deal* deal
) noexcept nogil:
    cdef uint32_t best = 1, winners = 0
    cdef int seat
    if rarely(not deal.is_ranked) and several(end.public.live):
        rank_deal(&lines.deals, deal)
    for seat in range(seats):   # A lone seat wins, whatever stands for its value.
        winners = with_challenger(
            winners, &best, seat, (deal.value[seat] + 1) & -(end.public.live >> seat & 1)
        )
    return winners


cdef bint stray(
    Lines* lines, Table* table, const State* state, const Deal* deal, Move move
) noexcept nogil:
    """Make a move that there is no room for, and leave the rest of the hand to the stepper."""
    cdef int64_t hands = table.sitting.hands
    lines.strays += 1
    hand_to_stepper(lines, table, state, deal)
    if not give_move(table, move):
        return False
    table.in_hand, table.sitting.hands = True, 0
    cdef int need = run_table(table)
    table.sitting.hands = hands
    return need != ILLEGAL_MOVE


cdef inline bint play_line(Lines* lines, Table* table, int seats) noexcept nogil:
    """Play the sitting's next hand. Returns False at an illegal move."""
    cdef int button = table.sitting.button, position = seats - button
    cdef Deal* deal = place_of(&lines.deals, table.sitting.deal)
    cdef State* state = <State*>lines.start[button]
    cdef int seat = state.public.actor, board = state.board
    cdef const Edge* edge
    cdef State* last
    cdef Player* player
    cdef View view
    cdef Move move
    seed_players(table, seats)
    next_deal(table)
    view.rules = &table.dealer.rules
    while True:
        last, player = state, &table.player[seat]
        prefetch(&last.onward.edge[0])
        prefetch(&last.onward.edge[RAISE])
        last.public.board = deal.board[board]
        view.public, view.hole = &last.public, &deal.hole[seat]
        view.seat, view.luck = seat, player.view.luck
        move = player.strategy.decide(player.strategy, &view, &player.memory)
        if rarely((edge := edge_for(last, move)) == NULL):
            if (edge := add_edge(lines, table, last, deal, move)) == NULL:
                return stray(lines, table, last, deal, move)
        move.kind = edge.meant
        player.marks |= edge.marks
        player.play_stats.moves[CALL] += edge.late_calls
        player.play_stats.moves[RAISE] += edge.late_raises
        tally_stake(table, &last.public, move)
        tally_move(table, seat, move)
        state, seat, board = edge.next, edge.actor, edge.board
        if seat < 0:
            break
    cdef uint32_t winners = winners_at(lines, seats, state, deal)
    cdef const Ending* ending = state.onward.ending[lowest_bit(winners)]
    while ending != NULL and rarely(ending.winners != winners):
        ending = ending.other
    if rarely(ending == NULL):
        settle_by_stepper(lines, table, last, move, state, deal, winners)
        return True
    for seat in range(seats):
        position = 0 if position == seats else position
        tally_seat(table, seat, position, ending.seat[seat].won, ending.seat[seat].marks)
        position += 1
    tally_pot(table, ending.pot)
    return True


cdef inline void prepare_deals(
    const KnownDeals* known, const Table* table, int hands
) noexcept nogil:
    """Many at a time, so that the waits for memory overlap."""
    cdef Sitting sitting = table.sitting
    cdef Deal* fresh[AT_A_TIME]
    cdef Deal* deal
    cdef uint64_t key
    cdef int count = 0, index, _
    cdef size_t line
    for _ in range(hands):
        deal, key = place_of(known, sitting.deal), subkey(table.deck_key, sitting.deal)
        if deal.key != key or deal.button != sitting.button or not deal.is_dealt:
            fill_deal(known, deal, key, sitting.button)
            fresh[count] = deal
            count += 1
        else:
            for line in range(1, known.stride // CACHE_LINE + 1):
                prefetch(<char*>deal + line * CACHE_LINE)
        step_sitting(&sitting, known.seats)
    if known.rules.ranking.by_table[0]:  # Other rankings are slow enough to wait for a showdown.
        for index in range(count):
            rank_deal(known, fresh[index])


cdef inline bint play_lines(Lines* lines, Table* table, int seats, int hands) noexcept nogil:
    cdef int _
    for _ in range(hands):
        if rarely(not play_line(lines, table, seats)):
            return False
    return True


cdef int run_lines(Lines* lines, Table* table) noexcept nogil:
    if rarely(lines.memory == NULL) and lines.is_on:
        lines.is_on = make_starts(lines, table)
    if not lines.is_on:
        return run_table(table)
    # No two of these hands' deals may take the same place.
    cdef int64_t room = max(<int64_t>lines.deals.count // table.sitting.deal_step, 1)
    cdef int64_t hands = min(table.sitting.hands, room, <int64_t>AT_A_TIME), strays = lines.strays
    prepare_deals(&lines.deals, table, hands)
    if table.seats == 2:        # With a constant, the compiler drops the loops.
        if not play_lines(lines, table, 2, hands):
            return ILLEGAL_MOVE
    elif not play_lines(lines, table, table.seats, hands):
        return ILLEGAL_MOVE
    lines.followed += hands - (lines.strays - strays)
    lines.hands += hands
    if lines.hands >= TRIAL_HANDS:
        lines.is_on = lines.strays <= MOST_STRAYS
        lines.hands = lines.strays = 0
    return PAUSED if table.sitting.hands else SITTING_OVER
