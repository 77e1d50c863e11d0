"""Equity, by sampling or by dealing out every case."""
from libc.stdint cimport uint32_t
from libc.string cimport memset

from engine_ext.cards.bits cimport bit, count_bits, lowest_bit
from engine_ext.cards.card cimport CARD_MASK, CARDS, add_card, keep_cards
from engine_ext.cards.deck cimport Deck, draw_cards, fill_deck
from engine_ext.ranking.draws cimport usual_draw
from engine_ext.ranking.value cimport best_seats, hand_value

# Raise it when the same key gives other samples: saved runs of bots that use them would differ.
REVISION = 1

cdef int HALF_SHARE[MAX_SEATS + 1]
HALF_SHARE[:] = [0] + [WHOLE_POT // 2 // ways for ways in range(1, MAX_SEATS + 1)]


cdef inline void score(
    const Ranking* ranking, const Contest* contest, const Cards* hole, const Cards* board,
    Outcomes* out,
) noexcept nogil:
    cdef uint32_t values[MAX_SEATS]
    cdef uint32_t first = 0, second = 0, rest
    cdef int half, player, share, players = contest.players
    for half in range(ranking.halves):
        for player in range(players):
            values[player] = hand_value(ranking, half, &hole[player], board, contest.wild)
        second = best_seats(values, bit(players) - 1) or first
        first = first or second
    rest = first | second
    while rest:
        player = lowest_bit(rest)
        rest &= rest - 1
        share = (
            (first >> player & 1) * HALF_SHARE[count_bits(first)]
            + (second >> player & 1) * HALF_SHARE[count_bits(second)]
        )
        out.share[player] += share
        out.wins[player] += share == WHOLE_POT
        out.ties[player] += share != WHOLE_POT
    out.count += 1


cdef inline void fill_up(Cards* cards, const Cards* known, int size, Deck* deck) noexcept nogil:
    cards[0] = known[0]
    draw_cards(deck, cards, size - known.count)


cdef void draw_as_usual(
    const Ranking* ranking, const Contest* contest, Cards* cards, int draws, Deck* deck
) noexcept nogil:
    cdef int size = cards.count
    cdef uint32_t thrown
    while draws and deck.left >= size:
        thrown = usual_draw(ranking, cards, contest.wild, draws)
        if not thrown:
            return
        keep_cards(cards, ~thrown)
        draw_cards(deck, cards, size - cards.count)
        draws -= 1


cdef void sample_outcomes(
    const Ranking* ranking, const Contest* contest, uint64_t key, int64_t samples, Outcomes* out
) noexcept nogil:
    cdef Cards hole[MAX_SEATS]
    cdef Cards board
    cdef Deck deck
    cdef int player, unseen
    memset(out, 0, sizeof(Outcomes))
    fill_deck(&deck, contest.unseen)
    deck.stream.state = key
    unseen = deck.left
    while out.count < samples:
        deck.left = unseen
        fill_up(&board, &contest.board, contest.board_size, &deck)
        for player in range(contest.players):
            fill_up(&hole[player], &contest.hole[player], contest.hole_size[player], &deck)
        for player in range(contest.players):
            if contest.draws[player]:
                draw_as_usual(ranking, contest, &hole[player], contest.draws[player], &deck)
        score(ranking, contest, hole, &board, out)


cdef void deal_out(
    const Ranking* ranking, Contest* contest, int player, int least, Outcomes* out
) noexcept nogil:
    """Complete each player's cards from `player` on, then the board, with rising cards."""
    cdef bint is_board = player == contest.players
    cdef Cards* cards = &contest.board if is_board else &contest.hole[player]
    cdef Cards before = cards[0]
    cdef int card
    if cards.count < (contest.board_size if is_board else contest.hole_size[player]):
        for card in range(least, CARDS):
            if contest.unseen & CARD_MASK[card]:
                contest.unseen ^= CARD_MASK[card]
                add_card(cards, card)
                deal_out(ranking, contest, player, card + 1, out)
                cards[0] = before
                contest.unseen ^= CARD_MASK[card]
    elif is_board:
        score(ranking, contest, contest.hole, cards, out)
    else:
        deal_out(ranking, contest, player + 1, 0, out)


cdef void all_outcomes(
    const Ranking* ranking, const Contest* contest, Outcomes* out
) noexcept nogil:
    cdef Contest dealt = contest[0]
    memset(out, 0, sizeof(Outcomes))
    deal_out(ranking, &dealt, 0, 0, out)
