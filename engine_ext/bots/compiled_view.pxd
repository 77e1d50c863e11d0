# Copies what a seat may see into the view of a compiled bot.
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from engine_ext.bots.poker_bot cimport (
    POKER_MAX_CARDS, POKER_MAX_SEATS, POKER_NO_CARD, PokerEvent, PokerView
)
from engine_ext.cards.bits cimport rarely
from engine_ext.cards.card cimport CARD_MASK, Cards
from engine_ext.game.events cimport DEALT_DOWN, NO_CARD, Entry, Log, event_end, is_hidden_from
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Public, bet_of, is_betting
from engine_ext.game.view cimport View, is_to_act


cdef inline void copy_cards(uint8_t* shown, const Cards* cards) noexcept nogil:
    """Past its count a list has the cards of earlier hands, which may be this deal's next ones."""
    cdef uint64_t first
    memset(shown, POKER_NO_CARD, POKER_MAX_CARDS)
    if rarely(cards.count >= 8):
        memcpy(shown, cards.card, cards.count)
    else:                       # Without a loop, whose length could not be predicted.
        memcpy(&first, cards.card, 8)
        first |= ~<uint64_t>0 << 8 * cards.count
        memcpy(shown, &first, 8)


cdef inline void show_table(PokerView* shown, const Rules* rules, int seats) noexcept nogil:
    """What stays the same from one hand to the next. All else is cleared, up to the functions."""
    cdef int seat
    memset(shown, 0, <char*>&shown.randrange - <char*>shown)
    memset(shown.up_cards, POKER_NO_CARD, sizeof(shown.up_cards))
    shown.seats, shown.limit = seats, rules.limit
    shown.small_bet, shown.ante = rules.small_bet, rules.ante
    for seat in range(seats):
        shown.players[seat] = seat


cdef inline void show_other_cards(PokerView* shown, const View* view) noexcept nogil:
    """What flop games lack."""
    cdef const Public* public = view.public
    cdef int seat, place
    shown.to_choose = 0 if is_betting(public) else public.to_choose * is_to_act(view)
    shown.wild_ranks, shown.fatal_ranks, shown.wild_cards = public.wild_ranks, public.fatal_ranks, 0
    for place in range(view.hole.count if public.wild else 0):
        shown.wild_cards |= <uint32_t>(public.wild & CARD_MASK[view.hole.card[place]] != 0) << place
    for seat in range(public.seats):
        shown.up_counts[seat] = public.up[seat].count
        copy_cards(shown.up_cards[seat], &public.up[seat])


cdef inline void show_hand(PokerView* shown, const View* view) noexcept nogil:
    """For the seat that is to act."""
    cdef const Public* public = view.public
    cdef int seat
    shown.decision, shown.round, shown.live = public.decision, public.round, public.live
    shown.seat, shown.button = view.seat, public.button
    shown.pot, shown.to_call = public.pot, public.to_call
    shown.min_raise_to, shown.max_raise_to = public.min_raise_to, public.max_raise_to
    shown.big_raise_to = public.big_raise_to
    shown.hole_count, shown.board_count = view.hole.count, public.board.count
    copy_cards(shown.hole, view.hole)
    copy_cards(shown.board, &public.board)
    memcpy(shown.card_counts, public.held, POKER_MAX_SEATS)
    for seat in range(public.seats):
        shown.stacks[seat], shown.bets[seat] = public.stack[seat], bet_of(public, seat)
    if rarely(not view.rules.is_flop_game):
        show_other_cards(shown, view)


cdef inline size_t list_events(PokerEvent* events, const Log* log, int seat) noexcept nogil:
    """As `event_tuple` does. There must be room for an event for each entry. Gives their count."""
    cdef size_t start, end = 0, count = 0, place
    cdef const Entry* entry
    cdef PokerEvent* event
    while end < log.count:
        start, end = end, event_end(log, end)
        entry, event = &log.entry[start], &events[count]
        if entry.kind == DEALT_DOWN:
            continue
        count += 1
        event.amount, event.kind, event.seat = entry.amount, entry.kind, entry.seat
        event.round, event.card_count = entry.round, 0
        memset(event.cards, POKER_NO_CARD, POKER_MAX_CARDS)
        if entry.card != NO_CARD and not is_hidden_from(entry, seat):
            event.card_count = min(end - start, <size_t>POKER_MAX_CARDS)
            for place in range(<size_t>event.card_count):
                event.cards[place] = entry[place].card
    return count
