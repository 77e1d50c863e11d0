"""Measures what each hand class is worth, by checking hands down, so any game gets its tables."""
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int64_t
from libc.string cimport memset

from engine_ext.bots.choices cimport default_move
from engine_ext.bots.classes cimport FAMILIES, FAMILY_SIZE, hand_class
from engine_ext.bots.native cimport ONE
from engine_ext.cards.deck cimport Deck, fill_deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport MAX_PHASES
from engine_ext.game.state cimport HAND_OVER, Public, Setup, is_betting
from engine_ext.game.stepper cimport apply_move, begin_hand
from engine_ext.game.view cimport View, point_view

cdef enum:
    HANDS = 1 << 17             # The rarest hold'em starting hand comes up about 800 times.
    PRIOR_HANDS = 8             # A rare class leans on its family, as if by this many hands.
    MAX_VISITS = 64
    STACK = 1000
    ANTE = 2                    # So that a quarter of the pot is a whole chip.


cdef struct Visit:
    int seat, street, kind


cdef struct Survey:
    Dealer dealer
    int64_t hands[TABLE_STREETS][CLASSES]
    int64_t won[TABLE_STREETS][CLASSES]


cdef dict known_tables = {}


cdef void strip_stakes(Rules* rules) noexcept:
    """The tables depend on the cards alone."""
    cdef int index
    memset(&rules.limit, 0, <char*>(rules + 1) - <char*>&rules.limit)
    for index in range(MAX_PHASES):
        rules.phase[index].min_bet = rules.phase[index].open_pair_bet = 0


cdef int check_down(Dealer* dealer, Visit* visits) noexcept nogil:
    """Finish a hand with checks and default choices, and list the classes that the seats held."""
    cdef const Public* public = &dealer.hand.public
    cdef int count = 0, street
    cdef View view
    while public.decision != HAND_OVER:
        point_view(&view, dealer, public.actor)
        if is_betting(public) and count < MAX_VISITS:
            street = min(public.street, TABLE_STREETS - 1)
            visits[count] = Visit(view.seat, street, hand_class(&view))
            count += 1
        apply_move(dealer, default_move(&view))
    return count


cdef void check_hands_down(Survey* survey) noexcept nogil:
    cdef Dealer* dealer = &survey.dealer
    cdef Visit visits[MAX_VISITS]
    cdef Visit visit
    cdef int number, seat, index
    cdef Deck fresh
    cdef Setup setup
    setup.seats, setup.seated, setup.button, setup.last_blind, setup.ante = 2, 3, 0, 0, ANTE
    for seat in range(2):
        setup.stack[seat], setup.dead[seat], setup.live[seat] = STACK, 0, 0
    fill_deck(&fresh, dealer.rules.deck)
    for number in range(HANDS if dealer.rules.board_size else HANDS // 4):
        dealer.deck = fresh
        shuffle_deck(&dealer.deck, subkey(0, number))
        begin_hand(dealer, &setup)
        for index in range(check_down(dealer, visits)):
            visit = visits[index]
            survey.hands[visit.street][visit.kind] += 1
            survey.won[visit.street][visit.kind] += (
                (dealer.hand.public.stack[visit.seat] - STACK + ANTE) * ONE // (2 * ANTE)
            )


cdef void fill_strengths(const int64_t* hands, const int64_t* won, int32_t* strength) noexcept:
    cdef int family, index
    cdef int64_t family_hands, family_won
    for family in range(FAMILIES):
        family_hands, family_won = 1, ONE * 3 // 4  # A family too rare to come up is a good one.
        for index in range(family * FAMILY_SIZE, (family + 1) * FAMILY_SIZE):
            family_hands += hands[index]
            family_won += won[index]
        for index in range(family * FAMILY_SIZE, (family + 1) * FAMILY_SIZE):
            strength[index] = (
                (won[index] + PRIOR_HANDS * family_won // family_hands)
                // (hands[index] + PRIOR_HANDS)
            )


cdef int32_t spread_of(const int64_t* hands, const int32_t* strength) noexcept:
    cdef int64_t total = 1, distance = 0
    cdef int index
    for index in range(CLASSES):
        total += hands[index]
        distance += hands[index] * abs(strength[index] - ONE // 2)
    return distance // total


cdef int rank_starting_hands(const Survey* survey, Tables* tables) except -1:
    cdef int64_t stronger = 0, total = 1
    cdef int index
    for index in range(CLASSES):
        total += survey.hands[0][index]
    for _, index in sorted([(-tables.strength[0][index], index) for index in range(CLASSES)]):
        tables.better[index] = stronger * ONE // total
        stronger += survey.hands[0][index]
    return 0


cdef const Tables* tables_for(const Rules* rules) except NULL:
    cdef Survey* survey = <Survey*>PyMem_Calloc(1, sizeof(Survey))
    cdef Tables* tables
    cdef int street
    if survey == NULL:
        raise MemoryError
    try:
        survey.dealer.rules = rules[0]
        strip_stakes(&survey.dealer.rules)
        game = (<char*>&survey.dealer.rules)[:sizeof(Rules)]
        if game not in known_tables:
            memory = bytearray(sizeof(Tables))
            tables = <Tables*><char*>memory
            if rules.small_bet:  # A game with no betting needs none.
                check_hands_down(survey)
            for street in range(TABLE_STREETS):
                fill_strengths(survey.hands[street], survey.won[street], tables.strength[street])
                tables.spread[street] = spread_of(survey.hands[street], tables.strength[street])
            rank_starting_hands(survey, tables)
            known_tables[game] = memory
    finally:
        PyMem_Free(survey)
    memory = known_tables[game]
    return <Tables*><char*>memory
