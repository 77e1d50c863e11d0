"""The loop that plays every hand, and in which a native run spends its time."""
from libc.string cimport memcpy, memset

from engine_ext.bots.native cimport Policy
from engine_ext.cards.bits cimport bit, rarely
from engine_ext.cards.deck cimport shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.estimators.estimator cimport FIRST_DEAL, apply_watched_move
from engine_ext.game.betting cimport as_meant, is_legal_bet
from engine_ext.game.posts cimport assign_posts
from engine_ext.game.protection cimport protect_actor
from engine_ext.game.state cimport HAND_OVER, PROTECT, is_betting
from engine_ext.game.stepper cimport (
    apply_move, begin_hand, can_redeal, deal_hand, is_legal, post_hand, redeal, restore_start
)
from engine_ext.play.leak_counts cimport count_hand, count_move
from engine_ext.play.move_log cimport (
    NOTE, write_chances, write_code, write_move, write_number, write_text
)
from engine_ext.play.tally cimport next_deal, seed_players, tally_bet, tally_move, tally_result


cdef void fill_setups(Table* table, const int64_t* stacks) noexcept nogil:
    cdef Setup* setup
    cdef int seat, button
    for button in range(table.seats):
        setup = &table.setup[button]
        setup.seats = table.seats
        setup.seated = bit(table.seats) - 1
        setup.button = button
        for seat in range(table.seats):
            setup.stack[seat] = stacks[seat]
        assign_posts(&table.dealer.rules, setup)


cdef void prepare_starts(Table* table) noexcept nogil:
    cdef Dealer* dealer = &table.dealer
    cdef bint is_alike = table.estimator == NULL  # An estimator must see the first cards come.
    cdef int button
    for button in range(table.seats):
        dealer.deck = table.fresh_deck
        begin_hand(dealer, &table.setup[button])
        is_alike &= can_redeal(dealer)
        table.start[button] = dealer.hand.public
    table.prepared = AT_FIRST_BET if is_alike else POSTED
    if is_alike:
        return
    for button in range(table.seats):
        post_hand(dealer, &table.setup[button])
        table.start[button] = dealer.hand.public


cdef inline void deal_first_cards(Table* table) noexcept nogil:
    if table.estimator != NULL:
        table.estimate.key = subkey(table.luck_key, table.sitting.deal)
        memset(table.estimate.gained, 0, sizeof(table.estimate.gained))
        table.estimator.start_hand(&table.estimate, &table.dealer)
    deal_hand(&table.dealer)
    if table.estimator != NULL:
        table.estimator.after_move(&table.estimate, &table.dealer, Move(FIRST_DEAL, 0))


cdef inline void start_next_hand(Table* table) noexcept nogil:
    cdef Sitting* sitting = &table.sitting
    cdef int prepared = UNPREPARED if table.dealer.log.enabled else table.prepared
    seed_players(table, table.seats)
    memcpy(&table.dealer.deck, &table.fresh_deck, sizeof(Deck))
    shuffle_deck(&table.dealer.deck, subkey(table.deck_key, sitting.deal))
    if prepared == UNPREPARED:
        post_hand(&table.dealer, &table.setup[sitting.button])
    else:
        restore_start(&table.dealer, &table.start[sitting.button])
    if prepared == AT_FIRST_BET:
        redeal(&table.dealer)
    else:
        deal_first_cards(table)
    if table.moves != NULL:
        table.first_move = table.moves.count
    next_deal(table)


cdef void tally_luck(Table* table) noexcept nogil:
    """A bot's square goes to the first of its seats, so that it is counted once."""
    cdef const Public* public = &table.dealer.hand.public
    cdef const int64_t* started_with = &table.setup[public.button].stack[0]
    cdef double won[MAX_SEATS]
    cdef int seat, first
    for seat in range(table.seats):
        first, won[seat] = 0, 0
        while table.player[first].play_stats.bot != table.player[seat].play_stats.bot:
            first += 1
        won[first] += public.stack[seat] - started_with[seat]
    for seat in range(table.seats):
        table.player[seat].play_stats.squares += won[seat] * won[seat]
        if table.estimator != NULL:
            table.player[seat].play_stats.luck += table.estimate.gained[seat]


cdef inline void tally_hand(Table* table) noexcept nogil:
    cdef const Public* public = &table.dealer.hand.public
    tally_result(table, public)
    if rarely(table.counts_squares):
        tally_luck(table)
    if rarely(table.leaks != NULL):
        count_hand(table.leaks, &table.dealer, &table.setup[public.button])


cdef void log_native_chances(Table* table) noexcept nogil:
    """The actor has just drawn its move. Its policy is worked out again, and only for the log."""
    cdef const Public* public = &table.dealer.hand.public
    cdef const Player* player = &table.player[public.actor]
    cdef Memory memory = player.memory
    cdef Policy policy
    if player.strategy != NULL and player.strategy.policy != NULL and is_betting(public):
        policy.count = 0
        player.strategy.policy(player.strategy, &player.view, &memory, &policy)
        write_chances(table.moves, public, &policy)


cdef void take_note(Table* table, Move move) noexcept nogil:
    if table.leaks != NULL:
        count_move(table.leaks, &table.dealer, move)
    if table.moves != NULL:
        if table.moves.keeps_chances:
            log_native_chances(table)
        write_move(table.moves, &table.dealer.hand.public, move)


cdef inline void carry_out(Table* table, Move move) noexcept nogil:
    tally_move(table, table.dealer.hand.public.actor, move)
    if rarely((<size_t>table.moves | <size_t>table.leaks) != 0):  # One test serves for both.
        take_note(table, move)
    if rarely(table.estimator != NULL):
        apply_watched_move(table.estimator, &table.estimate, &table.dealer, move)
    else:
        apply_move(&table.dealer, move)


cdef inline bint make_bet(Table* table, Player* player, Move move) noexcept nogil:
    cdef const Public* public = &table.dealer.hand.public
    if rarely(not is_legal_bet(public, move)):
        return False
    move = as_meant(public, move)
    tally_bet(table, player, public, move)
    carry_out(table, move)
    return True


cdef bint make_choice(Table* table, Move move) noexcept nogil:
    if not is_legal(&table.dealer, move):
        return False
    carry_out(table, move)
    return True


cdef bint give_move(Table* table, Move move) noexcept nogil:
    cdef const Public* public = &table.dealer.hand.public
    if is_betting(public):
        return make_bet(table, &table.player[public.actor], move)
    return make_choice(table, move)


cdef void give_protection(Table* table) noexcept nogil:
    cdef int seat = table.dealer.hand.public.actor
    tally_move(table, seat, Move(PROTECT, 0))
    if table.moves != NULL:
        write_move(table.moves, &table.dealer.hand.public, Move(PROTECT, 0))
    if not table.has_protected:
        table.has_protected = True
        memset(table.held_back, 0, sizeof(table.held_back))
    if table.estimator != NULL:
        table.estimator.before_move(&table.estimate, &table.dealer, Move(PROTECT, 0))
    table.held_back[seat] += protect_actor(&table.dealer)
    if table.estimator != NULL:
        table.estimator.after_move(&table.estimate, &table.dealer, Move(PROTECT, 0))


cdef void keep_note(
    Table* table, int seat, size_t entry, const uint8_t* text, size_t size
) noexcept nogil:
    if table.moves != NULL:
        write_code(table.moves, NOTE)
        write_text(table.moves, text, size)
    if table.report_hands:
        write_number(&table.notes, entry)
        write_code(&table.notes, seat)
        write_text(&table.notes, text, size)


cdef void end_protection(Table* table) noexcept nogil:
    cdef int seat
    table.has_protected = False
    for seat in range(table.seats):
        table.dealer.hand.public.stack[seat] += table.held_back[seat]


cdef int run_table(Table* table) noexcept nogil:
    cdef const Public* public = &table.dealer.hand.public
    cdef Player* player
    cdef const Strategy* strategy
    cdef Move move
    while True:
        if not table.in_hand:
            if not table.sitting.hands:
                return SITTING_OVER
            start_next_hand(table)
            table.in_hand = True
        while public.decision != HAND_OVER:
            player = &table.player[public.actor]
            strategy = player.strategy
            if strategy == NULL:
                return NEEDS_MOVE
            if rarely(not is_betting(public)):
                if not make_choice(table, strategy.choose(strategy, &player.view, &player.memory)):
                    return ILLEGAL_MOVE
                continue
            move = strategy.decide(strategy, &player.view, &player.memory)
            if not make_bet(table, player, move):
                return ILLEGAL_MOVE
        if table.has_protected:
            end_protection(table)
        tally_hand(table)
        table.in_hand = False
        if table.report_hands:
            return HAND_ENDED
        if table.sitting.hands & 63 == 32:
            return PAUSED
