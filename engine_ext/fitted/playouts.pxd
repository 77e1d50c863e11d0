# Hands that stand-ins finish, or play from the start, with cards of their own.
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine_ext.bots.native cimport MAX_OPTIONS, Policy
from engine_ext.cards.bits cimport rarely
from engine_ext.cards.card cimport MAX_SEATS, UNKNOWN
from engine_ext.cards.deck cimport Deck, fill_deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.estimators.playout cimport cards_to_come, deal_piles_again
from engine_ext.fitted.features cimport Describer, Story, add_to_story, start_story, turns_had
from engine_ext.fitted.sizes cimport OPTIONS
from engine_ext.fitted.stand_in cimport Forest, Manner, stand_in_move, stand_in_policy
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.protection cimport protect_actor
from engine_ext.game.rules cimport ROLL_OVER, SHOWDOWN
from engine_ext.game.state cimport CALL, HAND_OVER, PROTECT, RAISE, Move, Public, bet_of
from engine_ext.game.stepper cimport apply_move, deal_hand, restore_start
from engine_ext.play.table cimport Table

cdef enum:
    MOST_PLAYOUTS = 2048        # Of one move.
    NOT_YET = -1                # In place of a move's kind: the stand-in is to choose.


cdef struct Playouts:
    Forest forest
    const Manner* manner[MAX_SEATS]  # By seat.
    double effort               # Playouts of a departure, for each small bet that it puts at stake.
    Describer describer
    Dealer dealer               # The playout in progress. It has the rules, and no log or script.


cdef struct Departure:          # A real policy less a stand-in's. The weights add up to zero.
    int count
    Move move[MAX_OPTIONS + OPTIONS]
    int64_t weight[MAX_OPTIONS + OPTIONS]
    int64_t whole               # The weight of a sure move.


cdef inline void finish_hand(
    Playouts* playouts, Story story, Move move, uint64_t key
) noexcept nogil:
    """Make `move`, and have the stand-ins play on.

    A random number belongs to a seat's turn in a round, so lines that differ still share most.
    """
    cdef Dealer* dealer = &playouts.dealer
    cdef const Public* public = &dealer.hand.public
    cdef uint64_t turn
    while public.decision != HAND_OVER:
        if move.kind == NOT_YET:
            turn = (public.round << 8 | turns_had(&story, public)) << 4 | public.actor
            move = stand_in_move(
                &playouts.forest, &playouts.describer, playouts.manner[public.actor], dealer,
                &story, subkey(key, turn),
            )
        add_to_story(&story, public, move)
        apply_move(dealer, move)
        move.kind = NOT_YET


cdef inline void add_fresh_hands(
    Playouts* playouts, const Table* table, uint64_t key, int hands, double* won
) noexcept nogil:
    """Add what each seat wins on average in hands like the one that the table has just posted."""
    cdef Dealer* dealer = &playouts.dealer
    cdef const int64_t* stacks = &table.setup[table.dealer.hand.public.button].stack[0]
    cdef int64_t total[MAX_SEATS]
    cdef int hand, seat
    cdef Story story
    start_story(&story)
    memset(total, 0, sizeof(total))
    for hand in range(hands):
        restore_start(dealer, &table.dealer.hand.public)
        dealer.deck = table.fresh_deck
        shuffle_deck(&dealer.deck, subkey(key, 2 * hand))
        deal_hand(dealer)
        finish_hand(playouts, story, Move(NOT_YET, 0), subkey(key, 2 * hand + 1))
        for seat in range(table.seats):
            total[seat] += dealer.hand.public.stack[seat] - stacks[seat]
    for seat in range(table.seats):
        won[seat] += <double>total[seat] / hands


cdef inline int64_t total_weight(const Policy* policy) noexcept nogil:
    cdef int64_t total = 0
    cdef int index
    for index in range(policy.count):
        total += policy.weight[index]
    return total


cdef inline void add_weights(
    Departure* departure, const Policy* policy, int64_t times
) noexcept nogil:
    """A move whose weights cancel is dropped."""
    cdef int index, place
    cdef Move move
    for index in range(policy.count):
        move, place = policy.move[index], 0
        while place < departure.count and (
            departure.move[place].kind != move.kind or departure.move[place].amount != move.amount
        ):
            place += 1
        if place == departure.count:
            departure.move[place], departure.weight[place] = move, 0
            departure.count += 1
        departure.weight[place] += policy.weight[index] * times
        if not departure.weight[place]:
            departure.count -= 1
            departure.move[place] = departure.move[departure.count]
            departure.weight[place] = departure.weight[departure.count]


cdef inline void find_departure(
    Playouts* playouts, const Dealer* dealer, const Story* story, const Policy* real,
    Departure* departure,
) noexcept nogil:
    cdef const Manner* manner = playouts.manner[dealer.hand.public.actor]
    cdef Policy fitted
    stand_in_policy(&playouts.forest, &playouts.describer, manner, dealer, story, &fitted)
    departure.count, departure.whole = 0, total_weight(real) * total_weight(&fitted)
    add_weights(departure, real, total_weight(&fitted))
    add_weights(departure, &fitted, -total_weight(real))


cdef inline double at_stake(const Departure* departure, const Dealer* dealer) noexcept nogil:
    """In small bets, roughly how much one playout's result for the departure varies."""
    cdef const Public* public = &dealer.hand.public
    cdef double stake = 0
    cdef int64_t chips
    cdef int index
    for index in range(departure.count):
        chips = public.pot + 5 * dealer.rules.small_bet
        if departure.move[index].kind == RAISE:
            chips += departure.move[index].amount - bet_of(public, public.actor)
        elif departure.move[index].kind == CALL:
            chips += public.to_call
        stake += fabs(departure.weight[index]) * chips
    if dealer.rules.phase[public.phase].kind == SHOWDOWN:  # Only the stand-ins' draws are left.
        stake /= 4
    return stake / departure.whole / dealer.rules.small_bet


cdef inline void copy_hand(Dealer* copy, const Dealer* dealer) noexcept nogil:
    cdef int seat
    if not dealer.rules.is_flop_game:
        copy.hand = dealer.hand
        memset(copy.hand.extra, UNKNOWN, sizeof(copy.hand.extra))
        return
    restore_start(copy, &dealer.hand.public)
    for seat in range(dealer.hand.public.seats):
        copy.hand.hole[seat] = dealer.hand.hole[seat]


cdef inline void add_playout(
    Playouts* playouts, Story story, Move move, uint64_t key, int64_t* stacks
) noexcept nogil:
    cdef const Public* public = &playouts.dealer.hand.public
    cdef int seat = public.actor
    if rarely(move.kind == PROTECT):
        add_to_story(&story, public, move)
        stacks[seat] += protect_actor(&playouts.dealer)
        move.kind = NOT_YET
    finish_hand(playouts, story, move, key)
    for seat in range(public.seats):
        stacks[seat] += public.stack[seat]


cdef inline void add_departure(
    Playouts* playouts, const Dealer* dealer, const Story* story, const Departure* departure,
    uint64_t key, double scale, double* won,
) noexcept nogil:
    """Add `scale` times what each seat gains by a departure from the decision that `dealer` is at.

    Every move is played out on the same cards and random numbers. They come from `key`, and from
    the set of cards that are not dealt yet: the order in which the real deck has them is not read.
    """
    cdef const Public* public = &dealer.hand.public
    cdef bint has_piles = dealer.rules.phase[0].kind == ROLL_OVER
    cdef int64_t stacks[MAX_SEATS]
    cdef double wanted = playouts.effort * fabs(scale) * at_stake(departure, dealer)
    cdef int times = 1 + <int>min(wanted, MOST_PLAYOUTS - 1), index, time, seat
    cdef double share
    cdef Move move
    cdef Deck stock
    fill_deck(&stock, cards_to_come(&dealer.hand, &dealer.deck, has_piles))
    for index in range(departure.count):
        move = departure.move[index]
        memset(stacks, 0, sizeof(stacks))
        for time in range(times):
            copy_hand(&playouts.dealer, dealer)
            playouts.dealer.deck = stock
            shuffle_deck(&playouts.dealer.deck, subkey(key, 2 * time))
            if has_piles:
                deal_piles_again(&playouts.dealer)
            add_playout(playouts, story[0], move, subkey(key, 2 * time + 1), stacks)
        share = scale * departure.weight[index] / departure.whole / times
        for seat in range(public.seats):
            won[seat] += share * (stacks[seat] - times * public.stack[seat])
