"""Measures what each hand class is worth, by checking hands down, so any game gets its tables."""
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int64_t

from engine_ext.bots.classes cimport FAMILIES, FAMILY_SIZE, hand_class
from engine_ext.bots.native cimport ONE, plain_move
from engine_ext.cards.deck cimport Deck, fill_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.rules cimport MAX_PHASES, NO_LIMIT
from engine_ext.game.state cimport CALL, HAND_OVER, Public, Setup
from engine_ext.game.stepper cimport apply_move, begin_hand
from engine_ext.game.view cimport View, point_view

cdef enum:
    HANDS = 1 << 17             # The rarest hold'em starting hand comes up about 800 times.
    PRIOR_HANDS = 8             # A rare class leans on its family, as if by this many hands.
    STACK = 1000
    ANTE = 2                    # So that a quarter of the pot is a whole chip.


cdef struct Survey:
    Dealer dealer
    int64_t hands[TABLE_ROUNDS][CLASSES]
    int64_t won[TABLE_ROUNDS][CLASSES]


cdef dict known_tables = {}


cdef void strip_stakes(Rules* rules) noexcept:
    """The tables depend on the cards alone."""
    cdef int index
    rules.limit = NO_LIMIT
    rules.small_bet = rules.max_bet = rules.ante = 0
    rules.max_bets = rules.max_bets_heads_up = rules.blind_count = 0
    rules.check_raise = rules.show_all = rules.big_blind_ante = False
    for index in range(len(rules.blind)):
        rules.blind[index] = 0
    for index in range(MAX_PHASES):
        rules.phase[index].min_bet = 0


cdef void check_hands_down(Survey* survey) noexcept nogil:
    cdef Dealer* dealer = &survey.dealer
    cdef const Public* public = &dealer.hand.public
    cdef int classes[2][TABLE_ROUNDS]
    cdef int number, seat, round
    cdef View view
    cdef Deck fresh
    cdef Setup setup
    setup.seats, setup.seated, setup.button, setup.last_blind, setup.ante = 2, 3, 0, 0, ANTE
    for seat in range(2):
        setup.stack[seat], setup.dead[seat], setup.live[seat] = STACK, 0, 0
    fill_deck(&fresh, dealer.rules.deck)
    for number in range(HANDS):
        for round in range(TABLE_ROUNDS):
            classes[0][round] = classes[1][round] = -1
        dealer.deck = fresh
        dealer.deck.stream.state = subkey(0, number)
        begin_hand(dealer, &setup)
        while public.decision != HAND_OVER:
            point_view(&view, dealer, public.actor)
            classes[public.actor][min(public.round, TABLE_ROUNDS - 1)] = hand_class(&view)
            apply_move(dealer, plain_move(CALL))
        for seat in range(2):
            for round in range(TABLE_ROUNDS):
                if classes[seat][round] >= 0:
                    survey.hands[round][classes[seat][round]] += 1
                    survey.won[round][classes[seat][round]] += (
                        (public.stack[seat] - STACK + ANTE) * ONE // (2 * ANTE)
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
    cdef int round
    if survey == NULL:
        raise MemoryError
    try:
        survey.dealer.rules = rules[0]
        strip_stakes(&survey.dealer.rules)
        game = (<char*>&survey.dealer.rules)[:sizeof(Rules)]
        if game not in known_tables:
            memory = bytearray(sizeof(Tables))
            tables = <Tables*><char*>memory
            check_hands_down(survey)
            for round in range(TABLE_ROUNDS):
                fill_strengths(survey.hands[round], survey.won[round], tables.strength[round])
            rank_starting_hands(survey, tables)
            known_tables[game] = memory
    finally:
        PyMem_Free(survey)
    memory = known_tables[game]
    return <Tables*><char*>memory
