"""Plays a copy of a hand to its end, with no more betting and the default choices."""
from libc.string cimport memset

from engine_ext.bots.choices cimport default_move
from engine_ext.cards.card cimport CARD_MASK, UNKNOWN
from engine_ext.cards.deck cimport draw_card, fill_deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.estimators.estimator cimport FIRST_DEAL
from engine_ext.game.betting cimport close_round
from engine_ext.game.rules cimport ROLL_OVER
from engine_ext.game.state cimport BETTING, BRINGING_IN, HAND_OVER, OPENING, Public
from engine_ext.game.stepper cimport apply_move, deal_hand, run_phases
from engine_ext.game.view cimport View, point_view


cdef uint64_t cards_to_come(const Hand* hand, const Deck* deck, bint has_piles) noexcept nogil:
    """Nothing has depended on where these lie, so each is as likely as another to come next."""
    cdef uint64_t cards = deck.spare
    cdef int seat, place
    for place in range(deck.left):
        cards |= CARD_MASK[deck.card[place]]
    for seat in range(hand.public.seats * has_piles):
        for place in range(hand.public.up[seat].count, hand.public.held[seat]):
            cards |= CARD_MASK[hand.pile[seat][place]]
    return cards


cdef void deal_piles_again(Dealer* dealer) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef int seat, place
    for seat in range(public.seats):
        for place in range(public.up[seat].count, public.held[seat]):
            dealer.hand.pile[seat][place] = draw_card(&dealer.deck)


cdef void check_down(Dealer* dealer) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef View view
    public.active = 0
    if public.decision in (BETTING, BRINGING_IN):
        close_round(dealer)
    if public.decision in (BETTING, BRINGING_IN, OPENING):
        run_phases(dealer)
    while public.decision != HAND_OVER:
        point_view(&view, dealer, public.actor)
        apply_move(dealer, default_move(&view))


cdef void play_out(
    const Dealer* dealer, const Hand* hand, const Deck* deck, Move move, uint64_t key,
    int64_t times, int64_t* stacks,
) noexcept nogil:
    cdef bint has_piles = dealer.rules.phase[0].kind == ROLL_OVER and move.kind != FIRST_DEAL
    cdef Dealer copy = dealer[0]
    cdef Deck stock
    cdef int seat, time
    cdef uint64_t unseen = cards_to_come(hand, deck, has_piles)
    copy.log.enabled = False
    fill_deck(&stock, unseen)
    memset(stacks, 0, hand.public.seats * sizeof(int64_t))
    for time in range(times):
        copy.hand, copy.deck = hand[0], stock
        memset(copy.hand.extra, UNKNOWN, sizeof(copy.hand.extra))
        shuffle_deck(&copy.deck, subkey(subkey(key, unseen), time))
        if has_piles:
            deal_piles_again(&copy)
        if move.kind == FIRST_DEAL:
            deal_hand(&copy)
        elif move.kind != NO_MOVE:
            apply_move(&copy, move)
        check_down(&copy)
        for seat in range(hand.public.seats):
            stacks[seat] += copy.hand.public.stack[seat]
