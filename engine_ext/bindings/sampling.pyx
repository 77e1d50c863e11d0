"""A whole hand, made up from one seat's view of it."""
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from engine_ext.bindings.hand cimport Hand
from engine_ext.bindings.observation cimport Observation
from engine_ext.bots.setting cimport good_setting
from engine_ext.cards.bits cimport bit, count_bits
from engine_ext.cards.card cimport CARD_MASK, CARDS, UNKNOWN, Cards, add_card, cards_of_ranks
from engine_ext.cards.deck cimport draw_card, fill_deck, shuffle_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.events cimport (
    DISCARDED, FOLDED, MOVED_FATAL, MOVED_WILD, NO_CARD, PASSED, POSTED_ANTE, Entry, copy_seen
)
from engine_ext.game.phases.arranging cimport apply_rows
from engine_ext.game.rules cimport ROLL_OVER
from engine_ext.game.state cimport ARRANGING, HAND_OVER, Public, seat_after


cdef struct Known:              # What a seat has seen go, and what it has only counted.
    uint64_t discarded, passed
    int receiver, others_discarded


cdef Known known_to(const Dealer* dealer, int seat) noexcept:
    """Cards that were passed on are known to lie with their receiver, until it gives any up."""
    cdef Known known = Known(0, 0, -1, 0)
    cdef const Entry* entry
    cdef size_t index
    cdef int live = dealer.hand.public.seated
    for index in range(dealer.log.count):
        entry = &dealer.log.entry[index]
        if entry.kind == FOLDED:
            live ^= bit(entry.seat)
        if entry.kind not in (DISCARDED, PASSED) or entry.card == NO_CARD:
            continue
        if entry.seat != seat:
            known.others_discarded += entry.kind == DISCARDED
            known.passed *= entry.seat != known.receiver
        elif entry.kind == DISCARDED:
            known.discarded |= CARD_MASK[entry.card]
        else:
            known.passed |= CARD_MASK[entry.card]
            known.receiver = seat_after(live, seat)
    return known


cdef int hidden_cards(const Public* public, int own, const Known* known) noexcept:
    cdef int count = 0, seat
    for seat in range(public.seats):
        if seat != own and public.live & bit(seat):
            count += public.held[seat] - public.up[seat].count
    return count - count_bits(known.passed)


cdef void deal_hidden(Dealer* dealer, int own, const Known* known) noexcept:
    """Deal first to those still in, since a reshuffle may have used the others' cards."""
    cdef Public* public = &dealer.hand.public
    cdef bint has_piles = dealer.rules.phase[0].kind == ROLL_OVER
    cdef Cards* cards
    cdef int turn, seat, place, card
    for turn in range(2 * public.seats):
        seat = turn % public.seats
        if (public.live >> seat & 1) != (turn < public.seats):
            continue
        cards = &dealer.hand.hole[seat]
        for place in range(public.up[seat].count, public.held[seat] * has_piles):
            dealer.hand.pile[seat][place] = draw_card(&dealer.deck)
        if seat == own:
            continue
        for card in range(CARDS * (seat == known.receiver)):
            if known.passed & CARD_MASK[card]:
                add_card(cards, card)
        while not has_piles and cards.count < public.held[seat] - public.up[seat].count:
            add_card(cards, draw_card(&dealer.deck) if dealer.deck.left else UNKNOWN)
        for place in range(public.up[seat].count):
            add_card(cards, public.up[seat].card[place])


cdef void redraw(Dealer* dealer, int own) noexcept:
    cdef Public* public = &dealer.hand.public
    cdef Known known = known_to(dealer, own)
    cdef uint64_t seen = dealer.hand.hole[own].mask | public.board.mask | public.exposed
    known.passed &= ~seen
    cdef uint64_t unseen = dealer.rules.deck & ~(seen | known.passed)
    if count_bits(unseen & ~known.discarded) >= hidden_cards(public, own, &known):
        unseen &= ~known.discarded
    # A bonus card that was dealt down has been turned up.
    cdef uint64_t bonus = unseen & cards_of_ranks(dealer.rules.bonus_ranks)
    cdef int card, _
    fill_deck(&dealer.deck, unseen ^ bonus)
    deal_hidden(dealer, own, &known)
    for _ in range(min(known.others_discarded, dealer.deck.left)):
        draw_card(&dealer.deck)
    for card in range(CARDS * (bonus != 0)):
        if bonus & CARD_MASK[card]:
            dealer.deck.card[dealer.deck.left] = card
            dealer.deck.left += 1
    memset(dealer.hand.extra, UNKNOWN, sizeof(dealer.hand.extra))  # They come from the stock.


cdef void set_others_rows(Dealer* dealer, int own) noexcept:
    cdef Public* public = &dealer.hand.public
    cdef int actor = public.actor, seat
    for seat in range(public.seats):
        if seat != own and seat != actor and not public.pending & bit(seat):
            public.actor = seat
            apply_rows(dealer, good_setting(&dealer.hand.hole[seat]))
    public.actor = actor


cdef void find_starting_stacks(Hand hand) noexcept:
    cdef const Dealer* dealer = &hand.dealer
    cdef int64_t ante = dealer.rules.ante * (not dealer.rules.big_blind_ante), dead
    cdef const Entry* entry
    cdef size_t index
    cdef int seat
    for seat in range(hand.setup.seats):
        hand.setup.stack[seat] = dealer.hand.public.stack[seat] + dealer.hand.public.paid[seat]
    for index in range(dealer.log.count):
        entry = &dealer.log.entry[index]
        if entry.kind in (POSTED_ANTE, MOVED_WILD, MOVED_FATAL):
            dead = entry.amount - ante * (entry.kind == POSTED_ANTE)
            hand.setup.stack[entry.seat] += max(dead, 0)


def sample_hand(Observation obs not None, int64_t number):
    cdef Hand hand = Hand.__new__(Hand)
    cdef Dealer* dealer = &hand.dealer
    cdef uint64_t key = subkey(subkey(~obs.view.luck, obs.log.count), number)
    cdef int own = obs.view.seat
    if obs.view.public.decision == HAND_OVER:
        raise ValueError("the hand is over")
    hand.game, hand.luck, hand.setup.seats = obs.game, subkey(~key, 0), obs.view.public.seats
    dealer.rules, dealer.hand.public = obs.game.rules, obs.view.public[0]
    dealer.hand.hole[own] = obs.view.hole[0]
    copy_seen(&dealer.log, obs.log, own)
    shuffle_deck(&dealer.deck, key)
    redraw(dealer, own)
    if dealer.hand.public.decision == ARRANGING:
        set_others_rows(dealer, own)
    find_starting_stacks(hand)
    return hand
