# Hands that stand-ins finish, with cards of their own, and what a departure from them gains.
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from engine_ext.bots.native cimport MAX_OPTIONS, Policy
from engine_ext.cards.bits cimport bit, lowest_bit, rarely
from engine_ext.cards.card cimport CARD_MASK, MAX_SEATS, UNKNOWN, Cards, add_card, clear_cards
from engine_ext.cards.deck cimport Deck, draw_card, fill_deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.estimators.playout cimport cards_to_come, deal_piles_again
from engine_ext.fitted.features cimport (
    FEATURES, Describer, Story, add_to_story, describe, turns_had
)
from engine_ext.fitted.sizes cimport OPTIONS
from engine_ext.fitted.stand_in cimport Forest, Manner, drawn_bet, stand_in_policy, usual_choice
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.protection cimport protect_actor
from engine_ext.game.rules cimport (
    BET, DEAL_BOARD, DEAL_DOWN, DEAL_DOWN_SINGLY, DEAL_UP, ROLL_OVER, SHOWDOWN, Rules
)
from engine_ext.game.state cimport (
    CALL, HAND_OVER, PROTECT, RAISE, Hand, Move, Public, bet_of, is_betting
)
from engine_ext.game.stepper cimport apply_move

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


cdef inline uint64_t turn_word(
    uint64_t key, const Story* story, const Public* public
) noexcept nogil:
    """A random number belongs to a seat's turn in a round, so lines that differ share most."""
    return subkey(key, (public.round << 8 | turns_had(story, public)) << 4 | public.actor)


cdef inline void finish_hand(
    Playouts* playouts, Story story, Move move, uint64_t key
) noexcept nogil:
    """Make `move`, and have the stand-ins play on."""
    cdef Dealer* dealer = &playouts.dealer
    cdef const Public* public = &dealer.hand.public
    cdef uint8_t feature[FEATURES]
    while public.decision != HAND_OVER:
        if move.kind == NOT_YET and is_betting(public):
            describe(&playouts.describer, dealer, &story, feature)
            move = drawn_bet(
                &playouts.forest, playouts.manner[public.actor], dealer, feature,
                turn_word(key, &story, public),
            )
        elif move.kind == NOT_YET:
            move = usual_choice(dealer)
        add_to_story(&story, public, move)
        apply_move(dealer, move)
        move.kind = NOT_YET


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


cdef inline void copy_hand(Hand* copy, const Hand* hand, const Rules* rules) noexcept nogil:
    """Only the parts that the game uses."""
    cdef size_t used = <char*>&hand.public.step - <char*>hand
    cdef int seat
    if not rules.is_flop_game:
        copy[0] = hand[0]
        return
    memcpy(copy, hand, 256)     # In two parts, as in `restore_start`.
    memcpy(<char*>copy + 256, <char*>hand + 256, used - 256)
    for seat in range(hand.public.seats):
        copy.hole[seat] = hand.hole[seat]


cdef inline uint32_t seats_to_deal_again(const Dealer* dealer, const Story* story) noexcept nogil:
    """Those yet to act in the first round. Nothing has depended on their hidden cards so far.

    So those cards count as still to come, and a departure is not credited with their luck.
    """
    cdef const Rules* rules = &dealer.rules
    cdef const Public* public = &dealer.hand.public
    cdef int phase
    if public.round or not is_betting(public) or rules.phase[max(public.phase - 1, 0)].kind != BET:
        return 0
    if rules.fatal_ranks or rules.bonus_ranks or rules.swap_ranks:
        return 0
    for phase in range(public.phase - 1):
        if rules.phase[phase].kind not in (DEAL_DOWN, DEAL_BOARD, DEAL_UP, DEAL_DOWN_SINGLY):
            return 0
    return public.live & ~story.have_acted & ~bit(public.actor)


cdef inline uint64_t hidden_cards(const Hand* hand, uint32_t seats) noexcept nogil:
    cdef uint64_t cards = 0
    while seats:
        cards |= hand.hole[lowest_bit(seats)].mask & ~hand.public.exposed
        seats &= seats - 1
    return cards


cdef inline void deal_hidden_again(Dealer* dealer, uint32_t seats) noexcept nogil:
    cdef Cards* hole
    cdef int place, count, card
    while seats:
        hole = &dealer.hand.hole[lowest_bit(seats)]
        seats &= seats - 1
        count = hole.count
        clear_cards(hole)
        for place in range(count):
            card = hole.card[place]
            if not CARD_MASK[card] & dealer.hand.public.exposed:
                card = draw_card(&dealer.deck)
            add_card(hole, card)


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
    cdef double wanted = min(playouts.effort * at_stake(departure, dealer), MOST_PLAYOUTS - 1)
    cdef int times = 1 + <int>(wanted * fabs(scale)), index, time, seat
    cdef double share
    cdef Move move
    cdef Deck stock
    cdef uint32_t unread = seats_to_deal_again(dealer, story)
    cdef uint64_t unseen = cards_to_come(&dealer.hand, &dealer.deck, has_piles)
    fill_deck(&stock, unseen | hidden_cards(&dealer.hand, unread))
    for index in range(departure.count):
        move = departure.move[index]
        memset(stacks, 0, sizeof(stacks))
        for time in range(times):
            copy_hand(&playouts.dealer.hand, &dealer.hand, &dealer.rules)
            memset(playouts.dealer.hand.extra, UNKNOWN, sizeof(dealer.hand.extra))
            playouts.dealer.deck = stock
            shuffle_deck(&playouts.dealer.deck, subkey(key, 2 * time))
            if has_piles:
                deal_piles_again(&playouts.dealer)
            deal_hidden_again(&playouts.dealer, unread)
            add_playout(playouts, story[0], move, subkey(key, 2 * time + 1), stacks)
        share = scale * departure.weight[index] / departure.whole / times
        for seat in range(public.seats):
            won[seat] += share * (stacks[seat] - times * public.stack[seat])
