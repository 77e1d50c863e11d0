"""Equity, by sampling or by dealing out every case."""
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from engine_ext.cards.bits cimport count_bits, lowest_bit, several
from engine_ext.cards.card cimport CARD_MASK, CARDS, add_card, keep_cards
from engine_ext.cards.deck cimport Deck, draw_cards, fill_deck, pull_cards
from engine_ext.cards.rng cimport Stream
from engine_ext.ranking.draws cimport usual_draw
from engine_ext.ranking.value cimport hand_value, with_challenger

# Raise it when the same key gives other samples: saved runs of bots that use them would differ.
REVISION = 1

cdef int HALF_SHARE[MAX_SEATS + 1]
HALF_SHARE[:] = [0] + [WHOLE_POT // 2 // ways for ways in range(1, MAX_SEATS + 1)]


cdef inline uint32_t winners(
    const Ranking* ranking, int half, int players, const Cards* hole, const Cards* board,
    uint64_t wild,
) noexcept nogil:
    cdef uint32_t best = 1, seats = 0, value
    cdef int player
    for player in range(players):
        value = hand_value(ranking, half, &hole[player], board, wild)
        seats = with_challenger(seats, &best, player, value)
    return seats


cdef inline void score(
    const Ranking* ranking, int players, const Cards* hole, const Cards* board, uint64_t wild,
    Outcomes* out,
) noexcept nogil:
    cdef uint32_t first = winners(ranking, 0, players, hole, board, wild), second = first, rest
    cdef int player, share
    if ranking.halves == 2:
        second = winners(ranking, 1, players, hole, board, wild) or first
        first = first or second
    rest = first | second
    out.count += 1
    if rest and not several(rest):
        out.share[lowest_bit(rest)] += WHOLE_POT
        out.wins[lowest_bit(rest)] += 1
        return
    while rest:
        player = lowest_bit(rest)
        rest &= rest - 1
        share = (
            (first >> player & 1) * HALF_SHARE[count_bits(first)]
            + (second >> player & 1) * HALF_SHARE[count_bits(second)]
        )
        out.share[player] += share
        out.ties[player] += 1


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


cdef inline int fill_up(
    Cards* cards, const Cards* known, int size, uint8_t* stock, int left, Stream* stream
) noexcept nogil:
    """Says how many cards are left."""
    cdef int count = size - known.count
    if count:
        cards.key, cards.mask, cards.count = known.key, known.mask, known.count
        pull_cards(stock, left, stream, cards, count)
    return left - count


cdef inline void sample_for(
    int players, const Ranking* ranking, const Contest* contest, Deck* deck, int64_t samples,
    Outcomes* out,
) noexcept nogil:
    cdef Cards hole[MAX_SEATS]
    cdef Cards board = contest.board
    cdef Stream stream = deck.stream
    cdef int player, left, unseen = deck.left, draws = 0
    for player in range(players):
        hole[player] = contest.hole[player]
        draws |= contest.draws[player]
    while out.count < samples:
        left = fill_up(&board, &contest.board, contest.board_size, deck.card, unseen, &stream)
        for player in range(players):
            left = fill_up(
                &hole[player], &contest.hole[player], contest.hole_size[player], deck.card, left,
                &stream,
            )
        if draws:
            deck.stream, deck.left = stream, left
            for player in range(players):
                draw_as_usual(ranking, contest, &hole[player], contest.draws[player], deck)
            stream = deck.stream
        score(ranking, players, hole, &board, contest.wild, out)
        if draws:
            memcpy(hole, contest.hole, players * sizeof(Cards))


cdef void sample_outcomes(
    const Ranking* ranking, const Contest* contest, uint64_t key, int64_t samples, Outcomes* out
) noexcept nogil:
    cdef Deck deck
    memset(out, 0, sizeof(Outcomes))
    fill_deck(&deck, contest.unseen)
    deck.stream.state = key
    if contest.players == 2:    # With a constant, the compiler drops the loops.
        sample_for(2, ranking, contest, &deck, samples, out)
    else:
        sample_for(contest.players, ranking, contest, &deck, samples, out)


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
        score(ranking, contest.players, contest.hole, cards, contest.wild, out)
    else:
        deal_out(ranking, contest, player + 1, 0, out)


cdef void all_outcomes(
    const Ranking* ranking, const Contest* contest, Outcomes* out
) noexcept nogil:
    cdef Contest dealt = contest[0]
    memset(out, 0, sizeof(Outcomes))
    deal_out(ranking, &dealt, 0, 0, out)
