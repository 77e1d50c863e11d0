"""Goes through the ways that a step's cards can come."""
from libc.string cimport memcpy, memset

from engine_ext.cards.bits cimport count_bits
from engine_ext.cards.card cimport CARD_MASK, CARDS, UNKNOWN
from engine_ext.cards.deck cimport fill_deck
from engine_ext.game.dealer cimport PLACES, TO_BOARD, TO_DICE, TO_TURN
from engine_ext.game.events cimport (
    DEALT_BOARD, DEALT_DOWN, DEALT_UP, MOVED_FATAL, MOVED_WILD, ROLLED, Entry, event_end
)
from engine_ext.game.rules cimport ROLL_OVER
from engine_ext.game.state cimport Public, seat_after
from engine_ext.game.stepper cimport apply_move, begin_hand
from engine_ext.game.view_key cimport first_reshuffled


cdef struct Dealt:              # What a step drew that its script had not fixed beforehand.
    int count
    int used[PLACES]
    int place[MAX_DRAWS]
    int slot[MAX_DRAWS]
    int card[MAX_DRAWS]
    int group[MAX_DRAWS]        # Shared by cards whose order tells nobody anything; else -1.


cdef void open_script(Script* opened, const Script* script) noexcept nogil:
    cdef int place, used
    memset(opened, 0, sizeof(Script))
    memset(opened.card, UNKNOWN, sizeof(opened.card))
    for place in range(PLACES):
        opened.count[place] = CARDS
        if script != NULL and script.used[place] < script.count[place]:
            used = script.used[place]
            memcpy(opened.card[place], &script.card[place][used], script.count[place] - used)


cdef void start_outcomes(
    Outcomes* outcomes, const Dealer* dealer, const Setup* setup, Move move, bint in_order
) noexcept nogil:
    outcomes.hand, outcomes.deck = dealer.hand, dealer.deck
    outcomes.entries = dealer.log.count if setup == NULL else 0
    outcomes.setup, outcomes.move, outcomes.in_order = setup, move, in_order
    outcomes.has_begun, outcomes.count = False, 0


cdef uint64_t stock_of(const Deck* deck) noexcept nogil:
    cdef uint64_t stock = deck.spare
    cdef int index
    for index in range(deck.left):
        stock |= CARD_MASK[deck.card[index]]
    return stock


cdef inline uint64_t stock_after(const Draw* draw) noexcept nogil:
    return draw.stock if draw.place == TO_DICE else draw.stock & ~CARD_MASK[draw.card]


cdef void play_step(const Outcomes* outcomes, Dealer* dealer) noexcept nogil:
    cdef Script* script = dealer.script
    cdef const Draw* draw
    cdef int index
    dealer.hand, dealer.deck, dealer.log.count = outcomes.hand, outcomes.deck, outcomes.entries
    memset(script.used, 0, sizeof(script.used))
    if outcomes.count:
        fill_deck(&dealer.deck, stock_after(&outcomes.draw[outcomes.count - 1]))
    for index in range(outcomes.count):
        draw = &outcomes.draw[index]
        script.card[draw.place][draw.slot] = draw.card
    if outcomes.setup == NULL:
        apply_move(dealer, outcomes.move)
    else:
        begin_hand(dealer, outcomes.setup)
    for index in range(outcomes.count):
        draw = &outcomes.draw[index]
        script.card[draw.place][draw.slot] = UNKNOWN


cdef inline int place_of(const Entry* entry) noexcept nogil:
    """Where in the script the entry's card or roll came from, or -1."""
    if entry.kind in (DEALT_DOWN, DEALT_UP):
        return entry.seat
    if entry.kind in (MOVED_WILD, MOVED_FATAL):
        return TO_TURN
    return TO_BOARD if entry.kind == DEALT_BOARD else TO_DICE if entry.kind == ROLLED else -1


cdef void add_dealt(
    Dealt* dealt, const Script* script, int place, int card, int group
) noexcept nogil:
    cdef int index = dealt.count, slot = dealt.used[place]
    dealt.used[place] += 1
    if slot < CARDS and index < MAX_DRAWS and script.card[place][slot] == UNKNOWN:
        dealt.place[index], dealt.slot[index] = place, slot
        dealt.card[index], dealt.group[index] = card, group
        dealt.count += 1


cdef void list_dealt(Dealt* dealt, const Outcomes* outcomes, const Dealer* dealer) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef bint has_groups = not (outcomes.in_order or dealer.rules.bonus_ranks)
    cdef const Entry* entry
    cdef size_t start, end = outcomes.entries, index
    cdef int seat = public.button, place, card, group, _
    dealt.count = 0
    memset(dealt.used, 0, sizeof(dealt.used))
    if outcomes.setup != NULL and dealer.rules.phase[0].kind == ROLL_OVER:  # No log has the piles.
        for _ in range(public.seats):
            seat = seat_after(public.seated, seat)
            for place in range(public.held[seat]):
                add_dealt(dealt, dealer.script, seat, dealer.hand.pile[seat][place], -1)
    while end < dealer.log.count:
        start, end = end, event_end(&dealer.log, end)
        entry = &dealer.log.entry[start]
        place = place_of(entry)
        if place < 0:
            continue
        has_groups = has_groups and end <= first_reshuffled(&dealer.rules, &dealer.log)
        group = <int>start if has_groups and entry.kind in (DEALT_DOWN, DEALT_BOARD) else -1
        for index in range(start, end):
            card = UNKNOWN if place == TO_DICE else dealer.log.entry[index].card
            add_dealt(dealt, dealer.script, place, card, group)


cdef int cards_with(const Outcomes* outcomes, const Dealt* dealt) noexcept nogil:
    """How many of the last draws come together with the next. A reshuffle parts them."""
    cdef int index = outcomes.count, group = dealt.group[outcomes.count]
    while index and group >= 0 and dealt.group[index - 1] == group:
        if not stock_after(&outcomes.draw[index - 1]):
            break
        index -= 1
    return outcomes.count - index


cdef int play_draws(Outcomes* outcomes, Dealer* dealer) except -1 nogil:
    cdef int count = outcomes.count, together, index
    cdef Dealt dealt
    play_step(outcomes, dealer)
    if dealer.log.out_of_memory:
        raise MemoryError
    if not dealer.script.count[0]:
        raise ValueError("the deck runs out, since too many of its cards are fixed for later")
    list_dealt(&dealt, outcomes, dealer)
    if dealt.count <= count:
        return False
    cdef Draw* draw = &outcomes.draw[count]
    draw.place, draw.slot = dealt.place[count], dealt.slot[count]
    draw.stock = stock_after(draw - 1) if count else stock_of(&outcomes.deck)
    if not draw.stock and draw.place != TO_DICE:  # The step has reshuffled, and dealt from these.
        draw.stock = stock_of(&dealer.deck)
        for index in range(count, dealt.count):
            draw.stock |= CARD_MASK[dealt.card[index]]
    # Cards that come together are drawn in rising order, which stands for all their orders.
    together = cards_with(outcomes, &dealt)
    draw.card = outcomes.draw[count - 1].card if together else -1
    draw.chance = chance_of(outcomes) * (together + 1)
    draw.chance /= DIE_FACES if draw.place == TO_DICE else count_bits(draw.stock)
    outcomes.count += 1
    return True


cdef bint can_come(const Draw* draw, int card) noexcept nogil:
    if draw.place == TO_DICE:
        return 1 <= card <= DIE_FACES
    return 0 <= card < CARDS and draw.stock & CARD_MASK[card] != 0


cdef bint advance(Outcomes* outcomes) noexcept nogil:
    """Give the last draw its next card. If it has had them all, go back to the one before."""
    cdef Draw* draw
    cdef int card
    while outcomes.count:
        draw = &outcomes.draw[outcomes.count - 1]
        for card in range(draw.card + 1, CARDS):
            if can_come(draw, card):
                draw.card = card
                return True
        outcomes.count -= 1
    return False


cdef int next_outcome(Outcomes* outcomes, Dealer* dealer) except -1 nogil:
    if outcomes.has_begun and not advance(outcomes):
        return False
    outcomes.has_begun = True
    while play_draws(outcomes, dealer):
        if not advance(outcomes):
            return False
    return True
