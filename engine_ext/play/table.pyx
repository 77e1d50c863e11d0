"""The hot loop."""
from libc.string cimport memset

from engine_ext.cards.bits cimport bit
from engine_ext.cards.deck cimport fill_deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.betting cimport as_meant
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.protection cimport protect_actor
from engine_ext.game.state cimport HAND_OVER, PROTECT, is_betting
from engine_ext.game.stepper cimport apply_move, deal_hand, is_legal, post_hand, restore_posts
from engine_ext.game.view cimport point_view, seat_luck


cdef void prepare_table(Table* table, const int64_t* stacks) noexcept nogil:
    cdef Setup* setup
    cdef int seat, button
    fill_deck(&table.fresh_deck, table.dealer.rules.deck)
    for seat in range(table.seats):
        point_view(&table.player[seat].view, &table.dealer, seat)
    for button in range(table.seats):
        setup = &table.setup[button]
        setup.seats = table.seats
        setup.seated = bit(table.seats) - 1
        setup.button = button
        for seat in range(table.seats):
            setup.stack[seat] = stacks[seat]
        assign_posts(&table.dealer.rules, setup)
        post_hand(&table.dealer, setup)
        table.posted[button] = table.dealer.hand.public


cdef inline void add_to_hash(Tally* tally, uint64_t word) noexcept nogil:
    tally.actions = ((tally.actions << 23 | tally.actions >> 41) + word + 1) * 0x9FB21C651E98DF25ULL


cdef inline void start_next_hand(Table* table) noexcept nogil:
    cdef Sitting* sitting = &table.sitting
    cdef uint64_t luck = subkey(table.luck_key, sitting.deal)
    cdef Player* player
    cdef int seat
    for seat in range(table.seats):
        player = &table.player[seat]
        player.view.luck = player.memory.stream.state = seat_luck(luck, seat)
        player.memory.situation = 0
    table.dealer.deck = table.fresh_deck
    shuffle_deck(&table.dealer.deck, subkey(table.deck_key, sitting.deal))
    if table.dealer.log.enabled:
        post_hand(&table.dealer, &table.setup[sitting.button])
    else:
        restore_posts(&table.dealer, &table.posted[sitting.button])
    deal_hand(&table.dealer)
    table.deal = sitting.deal
    sitting.hands -= 1
    sitting.deal += sitting.deal_step
    sitting.button = sitting.button + 1 if sitting.button + 1 < table.seats else 0


cdef inline void tally_hand(Table* table) noexcept nogil:
    cdef const Public* public = &table.dealer.hand.public
    cdef int64_t won
    cdef int seat
    for seat in range(table.seats):
        won = public.stack[seat] - table.setup[public.button].stack[seat]
        table.tally.chips[seat] += won
        add_to_hash(&table.tally, won)


cdef inline bint make_move(Table* table, Move move) noexcept nogil:
    cdef const Public* public = &table.dealer.hand.public
    if not is_legal(&table.dealer, move):
        return False
    move = as_meant(public, move)
    table.tally.decisions += 1
    add_to_hash(&table.tally, <uint64_t>move.amount << 8 | move.kind << 4 | public.actor)
    apply_move(&table.dealer, move)
    return True


cdef bint give_move(Table* table, Move move) noexcept nogil:
    return make_move(table, move)


cdef void give_protection(Table* table) noexcept nogil:
    cdef int seat = table.dealer.hand.public.actor
    table.tally.decisions += 1
    add_to_hash(&table.tally, PROTECT << 4 | seat)
    if not table.has_protected:
        table.has_protected = True
        memset(table.held_back, 0, sizeof(table.held_back))
    table.held_back[seat] += protect_actor(&table.dealer)


cdef void end_protection(Table* table) noexcept nogil:
    cdef int seat
    table.has_protected = False
    for seat in range(table.seats):
        table.dealer.hand.public.stack[seat] += table.held_back[seat]


cdef int run_table(Table* table) noexcept nogil:
    cdef const Public* public = &table.dealer.hand.public
    cdef Player* player
    cdef Move move
    while True:
        if not table.in_hand:
            if not table.sitting.hands:
                return SITTING_OVER
            start_next_hand(table)
            table.in_hand = True
        while public.decision != HAND_OVER:
            player = &table.player[public.actor]
            if player.strategy == NULL:
                return NEEDS_MOVE
            if is_betting(public):
                move = player.strategy.decide(player.strategy, &player.view, &player.memory)
            else:
                move = player.strategy.choose(player.strategy, &player.view, &player.memory)
            if not make_move(table, move):
                return ILLEGAL_MOVE
        if table.has_protected:
            end_protection(table)
        tally_hand(table)
        table.in_hand = False
        if table.report_hands:
            return HAND_ENDED
        if table.sitting.hands & 63 == 32:
            return PAUSED
