# The stand-ins' own mean, from deals that no bot played. Each is played in every seating at once:
# the seatings share one line of play until their stand-ins choose different moves.
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from engine_ext.cards.bits cimport bit, lowest_bit, several
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.deck cimport Deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.fitted.features cimport FEATURES, Story, add_to_story, describe, start_story
from engine_ext.fitted.playouts cimport Playouts, copy_hand, turn_word
from engine_ext.fitted.stand_in cimport Manner, drawn_bet, usual_choice
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport HAND_OVER, Hand, Move, Public, is_betting
from engine_ext.game.stepper cimport apply_move, deal_hand, restore_start
from engine_ext.play.match cimport Order, Schedule, Seatings, next_seating, start_seatings
from engine_ext.play.table cimport Table


cdef struct FreshDeals:         # Those of one turn.
    Playouts* playouts
    # Seat s has entry s + r in seating r. The places of one bot point to the same manner.
    const Manner* manner[2 * MAX_SEATS]
    uint64_t key                # Of the stand-ins' random numbers in the deal in play.
    int64_t stacks[2 * MAX_SEATS]  # At the end, over all deals, and by the same entries.


cdef inline void choose_moves(
    FreshDeals* fresh, const Story* story, uint32_t seatings, Move* moves
) noexcept nogil:
    cdef Playouts* playouts = fresh.playouts
    cdef const Dealer* dealer = &playouts.dealer
    cdef const Public* public = &dealer.hand.public
    cdef const Manner** manner = &fresh.manner[public.actor]
    cdef uint64_t word = turn_word(fresh.key, story, public)
    cdef uint8_t feature[FEATURES]
    cdef uint32_t rest
    cdef int first, seating
    cdef Move move
    if is_betting(public):
        describe(&playouts.describer, dealer, story, feature)
    while seatings:
        first, rest = lowest_bit(seatings), seatings
        if is_betting(public):
            move = drawn_bet(&playouts.forest, manner[first], dealer, feature, word)
        else:
            move = usual_choice(dealer)
        while rest:
            seating = lowest_bit(rest)
            rest &= rest - 1
            if manner[seating] == manner[first]:
                moves[seating] = move
                seatings ^= bit(seating)


cdef inline uint32_t seatings_alike(const Move* moves, uint32_t seatings) noexcept nogil:
    """Those with the same move as the first."""
    cdef Move move = moves[lowest_bit(seatings)]
    cdef uint32_t alike = 0
    cdef int seating
    while seatings:
        seating = lowest_bit(seatings)
        seatings &= seatings - 1
        alike |= bit(seating) * (
            (moves[seating].kind == move.kind) & (moves[seating].amount == move.amount)
        )
    return alike


cdef inline void play_line(
    FreshDeals* fresh, Story story, Move move, uint32_t seatings
) noexcept nogil:
    """Finish the hand for some seatings, after `move` unless its kind is negative."""
    cdef Dealer* dealer = &fresh.playouts.dealer
    cdef const Public* public = &dealer.hand.public
    cdef Move moves[MAX_SEATS]
    cdef uint32_t alike
    cdef int seat
    cdef Hand hand
    cdef Deck deck
    while True:
        if move.kind >= 0:
            add_to_story(&story, public, move)
            apply_move(dealer, move)
        if public.decision == HAND_OVER:
            break
        choose_moves(fresh, &story, seatings, moves)
        while several(seatings) and (alike := seatings_alike(moves, seatings)) != seatings:
            copy_hand(&hand, &dealer.hand, &dealer.rules)
            deck = dealer.deck
            play_line(fresh, story, moves[lowest_bit(alike)], alike)
            copy_hand(&dealer.hand, &hand, &dealer.rules)
            dealer.deck = deck
            seatings ^= alike
        move = moves[lowest_bit(seatings)]
    while seatings:
        for seat in range(public.seats):
            fresh.stacks[seat + lowest_bit(seatings)] += public.stack[seat]
        seatings &= seatings - 1


cdef inline void add_turn(
    FreshDeals* fresh, const Table* table, const Order* order, int button, int seatings,
    uint64_t key, int deals, double* won,
) noexcept nogil:
    cdef Dealer* dealer = &fresh.playouts.dealer
    cdef int deal, seating, seat, entry
    cdef Story story
    start_story(&story)
    memset(fresh.stacks, 0, sizeof(fresh.stacks))
    for deal in range(deals):
        restore_start(dealer, &table.start[button])
        dealer.deck = table.fresh_deck
        shuffle_deck(&dealer.deck, subkey(key, 2 * deal))
        deal_hand(dealer)
        fresh.key = subkey(key, 2 * deal + 1)
        play_line(fresh, story, Move(-1, 0), bit(seatings) - 1)
    for seating in range(seatings):
        for seat in range(table.seats):
            fresh.stacks[seat + seating] -= deals * table.setup[button].stack[seat]
    for entry in range(table.seats):
        won[order.place[entry]] += (
            <double>(fresh.stacks[entry] + fresh.stacks[entry + table.seats]) / deals
        )


cdef inline int add_fresh_deals(
    Playouts* playouts, const Manner** manners, const Table* table, const Schedule* schedule,
    int64_t first, int64_t end, uint64_t key, int deals, double* won,
) except -1:
    """Add what stand-ins win on average in the seats of a row's hands. All else is by place.

    So many `deals` stand for each turn. The table's starts must be those just after the posts.
    """
    cdef int seats = table.seats, entry, seatings
    cdef int64_t hand, turn
    cdef Seatings walk
    cdef FreshDeals fresh
    fresh.playouts = playouts
    start_seatings(&walk, schedule, first, end)
    while next_seating(&walk, schedule):
        if walk.seating:
            continue
        for entry in range(2 * seats):
            fresh.manner[entry] = manners[walk.order.place[entry % seats]]
        for hand in range(walk.sitting.hands):
            turn = walk.turn + hand
            seatings = min(end - turn * seats, seats)
            add_turn(
                &fresh, table, &walk.order, (walk.sitting.button + hand) % seats, seatings,
                subkey(key, turn), deals, won,
            )
            PyErr_CheckSignals()
    return 0
