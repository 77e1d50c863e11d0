"""A whole hand, made up from one seat's view of it."""
from libc.stdint cimport int64_t, uint8_t, uint64_t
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
    DEALT_DOWN, DISCARDED, FOLDED, MOVED_FATAL, MOVED_WILD, NO_CARD, PASSED, POSTED_ANTE,
    TURNED_UP, Entry, copy_seen
)
from engine_ext.game.phases.arranging cimport apply_rows
from engine_ext.game.rules cimport ROLL_OVER
from engine_ext.game.state cimport ARRANGING, HAND_OVER, Public, seat_after

from collections.abc import Mapping

from engine_ext.cards import notation


cdef struct Known:              # What a seat has seen go, and what it has only counted.
    uint64_t discarded, passed
    int receiver, dealt_down


cdef Known known_to(const Dealer* dealer, int seat) noexcept:
    """Cards that were passed on are known to lie with their receiver, until it gives any up."""
    cdef Known known = Known(0, 0, -1, 0)
    cdef const Entry* entry
    cdef size_t index
    cdef int live = dealer.hand.public.seated
    for index in range(dealer.log.count):
        entry = &dealer.log.entry[index]
        known.dealt_down += entry.kind == DEALT_DOWN
        if entry.kind == FOLDED:
            live ^= bit(entry.seat)
        if entry.kind not in (DISCARDED, PASSED) or entry.card == NO_CARD:
            continue
        if entry.seat != seat:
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


cdef uint64_t fix_cards(
    Dealer* dealer, int own, const Known* known, uint64_t possible, object hole
) except? 0:
    """Give other seats the hidden cards that `hole` names, and return a mask of them all."""
    cdef const Public* public = &dealer.hand.public
    cdef uint64_t fixed = 0, shown
    cdef int card, room
    if isinstance(hole, str):
        raise ValueError(f"hole must say whose the cards are, as in {{1: {hole!r}}}")
    for seat, cards in hole.items() if isinstance(hole, Mapping) else enumerate(hole):
        if seat not in range(public.seats):
            raise ValueError(f"hole must have seats from 0 to {public.seats - 1}, not {seat!r}")
        shown, room = public.up[seat].mask, public.held[seat] - public.up[seat].count
        if seat == known.receiver:
            shown, room = shown | known.passed, room - count_bits(known.passed)
        if seat == own:
            shown = dealer.hand.hole[own].mask
        for card in notation.card_numbers("" if cards is None else cards):
            if card == UNKNOWN or shown & CARD_MASK[card]:
                continue
            if seat == own or not possible & ~fixed & CARD_MASK[card]:
                raise ValueError(f"seat {seat} cannot hold {notation.CARDS[card]}")
            if dealer.hand.hole[seat].count == room or dealer.rules.phase[0].kind == ROLL_OVER:
                raise ValueError(f"hole has too many cards for seat {seat}")
            add_card(&dealer.hand.hole[seat], card)
            fixed |= CARD_MASK[card]
    return fixed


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


cdef void make_up_past(Dealer* dealer, int seat) noexcept:
    """Draw another seat's discards, and put its cards in the log, so that its own view is whole."""
    cdef const Cards* cards = &dealer.hand.hole[seat]
    cdef uint8_t held[256]      # Going back in time, from `first` up to `end`. Both wrap round.
    cdef uint8_t first = 0, end = 0
    cdef Entry* entry
    cdef size_t index = dealer.log.count
    cdef int place, card
    for place in range(cards.count):
        if not dealer.hand.public.up[seat].mask & CARD_MASK[cards.card[place]]:
            held[end] = cards.card[place]
            end += 1
    while index:
        index -= 1
        entry = &dealer.log.entry[index]
        if entry.seat != seat or entry.card != UNKNOWN:
            continue
        card = UNKNOWN
        if entry.kind == DISCARDED:
            first -= 1
            held[first] = card = draw_card(&dealer.deck) if dealer.deck.left else UNKNOWN
        elif index + 1 < dealer.log.count and entry[1].kind == TURNED_UP:
            card = entry[1].card
        elif entry.kind == DEALT_DOWN and first != end:
            end -= 1
            card = held[end]
        if not dealer.rules.passes_cards:  # Where they are passed, whose they were is not known.
            entry.card = card


cdef int redraw(Dealer* dealer, int own, object hole) except -1:
    cdef Public* public = &dealer.hand.public
    cdef Known known = known_to(dealer, own)
    cdef uint64_t seen = dealer.hand.hole[own].mask | public.board.mask | public.exposed
    known.passed &= ~seen
    cdef uint64_t unseen = dealer.rules.deck & ~(seen | known.passed)
    # A bonus card that was dealt down has been turned up.
    cdef uint64_t bonus = cards_of_ranks(dealer.rules.bonus_ranks), fixed = 0
    cdef bint has_reshuffled = known.dealt_down > count_bits(dealer.rules.deck)
    cdef int card, seat
    if hole is not None:
        fixed = fix_cards(
            dealer, own, &known, unseen & ~bonus & ~(0 if has_reshuffled else known.discarded), hole
        )
    if count_bits(unseen & ~known.discarded) >= hidden_cards(public, own, &known):
        unseen &= ~known.discarded
    bonus &= unseen
    fill_deck(&dealer.deck, unseen & ~bonus & ~fixed)
    deal_hidden(dealer, own, &known)
    for seat in range(public.seats):
        if seat != own:
            make_up_past(dealer, seat)
    for card in range(CARDS * (bonus != 0)):
        if bonus & CARD_MASK[card]:
            dealer.deck.card[dealer.deck.left] = card
            dealer.deck.left += 1
    memset(dealer.hand.extra, UNKNOWN, sizeof(dealer.hand.extra))  # They come from the stock.
    return 0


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


def sample_hand(Observation obs not None, int64_t number, hole):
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
    redraw(dealer, own, hole)
    if dealer.hand.public.decision == ARRANGING:
        set_others_rows(dealer, own)
    find_starting_stacks(hand)
    return hand
