"""Up cards, and the wild, fatal, bonus and swap cards of the baseball games."""
from libc.stdint cimport uint32_t

from engine_ext.cards.bits cimport bit, count_bits, rarely, several
from engine_ext.cards.card cimport CARD_MASK, UNKNOWN, add_card, cards_of_ranks
from engine_ext.cards.deck cimport draw_card, set_aside
from engine_ext.game.dealer cimport TO_TURN, note, note_both, note_card
from engine_ext.game.events cimport (
    DEALT_DOWN, DEALT_UP, DECLINED, MOVED_FATAL, MOVED_WILD, PUT_OUT, TURNED_UP
)
from engine_ext.game.phases.dealing cimport deal_board
from engine_ext.game.rules cimport DEAL_UP
from engine_ext.game.state cimport (
    NO_ROLE, SWAPPING, WILD_ROLE, Public, ask, leave_hand, next_pending, start_orbit, take_chips
)
from engine_ext.game.stock cimport UNSCRIPTED, card_from_stock, next_card, scripted

cdef enum:
    FOR_BONUS, FOR_SWAP


cdef inline void update_wilds(Public* public) noexcept nogil:
    public.wild = (
        cards_of_ranks(public.wild_ranks) | cards_of_ranks(public.fatal_ranks) & ~public.dealt_up
    )


cdef void prepare_roles(Dealer* dealer) noexcept nogil:
    """Each card that can bring another has its own set aside, so that none shifts the deal."""
    cdef Public* public = &dealer.hand.public
    cdef int purpose, suit, card
    public.wild_ranks = dealer.rules.wild_ranks
    public.fatal_ranks = dealer.rules.fatal_ranks
    update_wilds(public)
    for purpose in range(2):
        if dealer.rules.swap_ranks if purpose == FOR_SWAP else dealer.rules.bonus_ranks:
            for suit in range(4):
                card = draw_card(&dealer.deck) if dealer.deck.left else UNKNOWN
                dealer.deck.spare |= CARD_MASK[card]
                dealer.hand.extra[purpose][suit] = card


cdef int extra_card(Dealer* dealer, int place, int purpose, int earned_by) noexcept nogil:
    cdef int card = scripted(dealer, place)
    if card != UNSCRIPTED:
        return card
    card = dealer.hand.extra[purpose][earned_by & 3]
    if not dealer.deck.spare & CARD_MASK[card]:  # The deck ran out, and took it back.
        return card_from_stock(dealer)
    dealer.deck.spare ^= CARD_MASK[card]
    return card


cdef void show_card(Dealer* dealer, int seat, int card) noexcept nogil:
    add_card(&dealer.hand.public.up[seat], card)
    dealer.hand.public.exposed |= CARD_MASK[card]


cdef void put_out(Dealer* dealer, int seat) noexcept nogil:
    note(dealer, PUT_OUT, seat, 0)
    leave_hand(&dealer.hand.public, seat)


cdef inline bint give_card(Dealer* dealer, int seat, bint face_up) noexcept nogil:
    """Deal a card, and all that it earns. True if the seat must now decide on a swap."""
    cdef Public* public = &dealer.hand.public
    cdef int card = next_card(dealer, seat)
    cdef uint32_t rank
    while True:
        rank = bit(card >> 2)
        add_card(&dealer.hand.hole[seat], card)
        public.held[seat] += 1
        note_card(dealer, DEALT_UP if face_up else DEALT_DOWN, seat, card)
        if face_up:
            show_card(dealer, seat, card)
            public.dealt_up |= CARD_MASK[card]
            if rarely(rank & public.fatal_ranks):
                update_wilds(public)
                put_out(dealer, seat)
                return False
            if rarely(rank & dealer.rules.swap_ranks):
                return public.stack[seat] >= dealer.rules.swap_fee
        if not rarely(rank & dealer.rules.bonus_ranks):
            return False
        if not face_up:
            show_card(dealer, seat, card)
            note_card(dealer, TURNED_UP, seat, card)
        face_up = face_up and not dealer.rules.bonus_down
        card = extra_card(dealer, seat, FOR_BONUS, card)


cdef bint stock_is_short(const Dealer* dealer) noexcept nogil:
    """Burns are not counted, since they are shuffled back in when they are needed."""
    cdef const Public* public = &dealer.hand.public
    cdef int stock = count_bits(dealer.rules.deck) - public.board.count, seat
    for seat in range(public.seats):
        stock -= public.held[seat]
    return stock < count_bits(public.live)


cdef bint deal_singly(Dealer* dealer, const Phase* phase) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat
    while several(public.live):
        if not public.pending:
            if public.step == phase.cards:
                break
            if stock_is_short(dealer):
                deal_board(dealer, 1)
                break
            start_orbit(public)
        seat = next_pending(public)
        if not public.live & bit(seat):
            set_aside(&dealer.deck, 1)
        elif give_card(dealer, seat, phase.kind == DEAL_UP):
            ask(public, SWAPPING, seat, 0)
            return True
    return False


cdef void apply_swap(Dealer* dealer, int role) noexcept nogil:
    cdef Public* public = &dealer.hand.public
    cdef int seat = public.actor
    if role == NO_ROLE:
        note(dealer, DECLINED, seat, 0)
        return
    cdef int seven = public.up[seat].card[public.up[seat].count - 1]
    cdef int card = extra_card(dealer, TO_TURN, FOR_SWAP, seven)
    public.dead += take_chips(public, seat, dealer.rules.swap_fee)
    public.exposed |= CARD_MASK[card]
    if role == WILD_ROLE:
        public.wild_ranks = bit(card >> 2)
    else:
        public.fatal_ranks = bit(card >> 2)
    update_wilds(public)
    cdef int kind = MOVED_WILD if role == WILD_ROLE else MOVED_FATAL
    note_both(dealer, kind, seat, dealer.rules.swap_fee, card)
