# The cards of a flop game's deals, and what each seat's are worth. Nobody's play changes them, so
# one working out serves every seating and matchup.
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from engine_ext.cards.card cimport CARD_KEY, CARD_MASK, CARDS, MAX_SEATS, Cards, clear_cards
from engine_ext.cards.deck cimport Deck, pull_card, pull_cards
from engine_ext.cards.rng cimport Stream
from engine_ext.game.rules cimport DEAL_BOARD, DEAL_DOWN, SHOWDOWN, Rules
from engine_ext.ranking.value cimport hand_value

cdef enum:
    MOST_BOARDS = 4             # The empty one, and one for each time that it grows.


cdef struct Deal:               # It has room only for the table's seats.
    uint64_t key                # The deck's. With the button, it settles all the rest.
    int button
    uint8_t is_dealt, is_ranked
    uint32_t value[MAX_SEATS]
    Cards board[MOST_BOARDS]
    Cards hole[MAX_SEATS]


cdef struct KnownDeals:
    char* memory
    size_t count                # A power of two. A deal's number says whose place it takes.
    size_t stride, most_bytes
    int seats, boards
    int board_size[MOST_BOARDS]
    const Rules* rules
    const Deck* fresh_deck


cdef inline bint lay_out_deals(
    KnownDeals* known, const Rules* rules, const Deck* fresh_deck, int seats
) noexcept nogil:
    """For a flop game that begins with hole cards. False if a Deal cannot hold the rest."""
    cdef int index = 1, kind, size = 0
    known.rules, known.fresh_deck, known.seats, known.boards = rules, fresh_deck, seats, 1
    known.stride = sizeof(Deal) - (MAX_SEATS - seats) * sizeof(Cards)
    while (kind := rules.phase[index].kind) != SHOWDOWN:
        if kind == DEAL_DOWN or (kind == DEAL_BOARD and known.boards == MOST_BOARDS):
            return False
        if kind == DEAL_BOARD:
            size += rules.phase[index].cards
            known.board_size[known.boards] = size
            known.boards += 1
        index += 1
    return rules.ranking.halves == 1 and size + seats * rules.phase[0].cards <= fresh_deck.left


cdef inline void keep_deals(KnownDeals* known, size_t count) noexcept nogil:
    """Make room for so many deals, as far as the limit allows."""
    cdef size_t room = 1
    cdef char* memory
    while room < count and 2 * room * known.stride <= known.most_bytes:
        room *= 2
    if room > known.count and (memory := <char*>calloc(room, known.stride)) != NULL:
        free(known.memory)
        known.memory, known.count = memory, room


cdef inline Deal* place_of(const KnownDeals* known, int64_t number) noexcept nogil:
    return <Deal*>(known.memory + (number & (known.count - 1)) * known.stride)


cdef inline void grow_board(
    Cards* board, uint8_t* stock, int left, Stream* stream, int size, int count
) noexcept nogil:
    """`board` follows one of `size` cards, which were pulled from a stock of `left`."""
    cdef uint64_t key = board[-1].key, mask = board[-1].mask
    cdef int index, card
    for index in range(size):
        board.card[index] = stock[left - 1 - index]
    for index in range(size, size + count):
        board.card[index] = card = pull_card(stock, left - index, stream)
        key, mask = key + CARD_KEY[card], mask | CARD_MASK[card]
    board.key, board.mask, board.count = key, mask, size + count


cdef inline void fill_deal(
    const KnownDeals* known, Deal* deal, uint64_t key, int button
) noexcept nogil:
    """The cards come in the stepper's order."""
    cdef uint8_t stock[CARDS]
    cdef Stream stream = Stream(key)
    cdef const int* sizes = &known.board_size[0]
    cdef int left = known.fresh_deck.left, held = known.rules.phase[0].cards, seat = button
    cdef int index, _
    memcpy(stock, known.fresh_deck.card, CARDS)
    deal.key, deal.button, deal.is_dealt, deal.is_ranked = key, button, True, False
    for _ in range(known.seats):
        seat = seat + 1 if seat + 1 < known.seats else 0
        clear_cards(&deal.hole[seat])
        if held == 2:           # With constants, the compiler drops the loops.
            pull_cards(stock, left, &stream, &deal.hole[seat], 2)
        else:
            pull_cards(stock, left, &stream, &deal.hole[seat], held)
        left -= held
    if sizes[1] == 3 and sizes[2] == 4 and sizes[3] == 5:
        grow_board(&deal.board[1], stock, left, &stream, 0, 3)
        grow_board(&deal.board[2], stock, left, &stream, 3, 1)
        grow_board(&deal.board[3], stock, left, &stream, 4, 1)
        return
    for index in range(1, known.boards):
        grow_board(
            &deal.board[index], stock, left, &stream, sizes[index - 1],
            sizes[index] - sizes[index - 1],
        )


cdef inline void rank_deal(const KnownDeals* known, Deal* deal) noexcept nogil:
    cdef int seat
    for seat in range(known.seats):
        deal.value[seat] = hand_value(
            &known.rules.ranking, 0, &deal.hole[seat], &deal.board[known.boards - 1], 0
        )
    deal.is_ranked = True
