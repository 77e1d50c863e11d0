"""Equity, by sampling or by dealing out every case."""
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from engine_ext.cards.bits cimport count_bits, lowest_bit, rarely, several
from engine_ext.cards.card cimport (
    CARD_KEY, CARD_MASK, CARDS, RANKS, add_card, keep_cards, suit_ranks
)
from engine_ext.cards.deck cimport Deck, draw_cards, fill_deck, pull_cards
from engine_ext.cards.rng cimport Stream, below
from engine_ext.ranking.draws cimport usual_draw
from engine_ext.ranking.high cimport TABLE_CARDS, suit_with, table_value, unsuited_value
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


cdef inline void credit(
    uint32_t first, uint32_t second, int64_t times, Outcomes* out
) noexcept nogil:
    """`first` and `second` are the winners of each half of the pot."""
    cdef uint32_t rest = first | second
    cdef int player, share
    out.count += times
    if rest and not several(rest):
        out.share[lowest_bit(rest)] += WHOLE_POT * times
        out.wins[lowest_bit(rest)] += times
        return
    while rest:
        player = lowest_bit(rest)
        rest &= rest - 1
        share = (
            (first >> player & 1) * HALF_SHARE[count_bits(first)]
            + (second >> player & 1) * HALF_SHARE[count_bits(second)]
        )
        out.share[player] += share * times
        out.ties[player] += times


cdef inline void score(
    const Ranking* ranking, int players, const Cards* hole, const Cards* board, uint64_t wild,
    Outcomes* out,
) noexcept nogil:
    cdef uint32_t first = winners(ranking, 0, players, hole, board, wild), second = first
    if ranking.halves == 2:
        second = winners(ranking, 1, players, hole, board, wild) or first
        first = first or second
    credit(first, second, 1, out)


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


# Where the tables rank every hand, a sample needs little but the sums of its cards' keys. The stock
# holds those keys, each with its card in the top byte, and is drawn from just as a Deck is.
cdef enum:
    CARD_SHIFT = 56


cdef inline uint64_t pull_keys(
    uint64_t* stock, int left, Stream* stream, int count
) noexcept nogil:
    cdef uint64_t total = 0, key
    cdef uint32_t place
    cdef int size
    for size in range(left, left - count, -1):
        place = below(stream, size)
        key = stock[place]
        stock[place] = stock[size - 1]
        stock[size - 1] = key
        total += key
    return total


cdef inline uint64_t mask_of(const uint64_t* keys, int count) noexcept nogil:
    cdef uint64_t mask = 0
    cdef int index
    for index in range(count):
        mask |= CARD_MASK[keys[index] >> CARD_SHIFT]
    return mask


cdef inline void sample_keys(
    int players, int to_board, const Contest* contest, uint64_t key, int64_t samples, Outcomes* out
) noexcept nogil:
    cdef uint64_t stock[CARDS]
    cdef uint64_t known[MAX_SEATS]
    cdef int owed[MAX_SEATS]
    cdef Stream stream = Stream(key)
    cdef uint64_t board, mask
    cdef uint32_t value[MAX_SEATS]
    cdef uint32_t seats, best
    cdef int64_t wins = 0, ties = 0, _
    cdef int card, player, left, unseen = 0
    for card in range(CARDS):
        stock[unseen] = CARD_KEY[card] | <uint64_t>card << CARD_SHIFT
        unseen += (contest.unseen & CARD_MASK[card]) != 0
    for player in range(players):
        known[player] = contest.board.key + contest.hole[player].key
        owed[player] = contest.hole_size[player] - contest.hole[player].count
    for _ in range(samples):
        board, left = pull_keys(stock, unseen, &stream, to_board), unseen - to_board
        for player in range(players):
            key = known[player] + board
            if owed[player] == 2:   # With a constant, the compiler drops the loop.
                key += pull_keys(stock, left, &stream, 2)
            else:
                key += pull_keys(stock, left, &stream, owed[player])
            left -= owed[player]
            if rarely(suit_with(key, 5) >= 0):
                mask = contest.board.mask | mask_of(&stock[unseen - to_board], to_board)
                mask |= contest.hole[player].mask | mask_of(&stock[left], owed[player])
                value[player] = table_value(key, mask)
            else:
                value[player] = unsuited_value(key)
        if players == 2:
            wins += value[0] > value[1]
            ties += value[0] == value[1]
            continue
        seats, best = 0, 1
        for player in range(players):
            seats = with_challenger(seats, &best, player, value[player])
        credit(seats, seats, 1, out)
    if players == 2:
        credit(1, 1, wins, out)
        credit(2, 2, samples - wins - ties, out)
        credit(3, 3, ties, out)


cdef bint can_sample_keys(const Ranking* ranking, const Contest* contest) noexcept nogil:
    cdef int player, most = TABLE_CARDS - contest.board_size
    for player in range(contest.players):
        if contest.draws[player] or not (
            contest.hole[player].count <= contest.hole_size[player] <= most
        ):
            return False
    return ranking.halves == 1 and ranking.by_table[0] and not contest.wild


cdef void sample_outcomes(
    const Ranking* ranking, const Contest* contest, uint64_t key, int64_t samples, Outcomes* out
) noexcept nogil:
    cdef Deck deck
    cdef int to_board = contest.board_size - contest.board.count
    memset(out, 0, sizeof(Outcomes))
    if can_sample_keys(ranking, contest):
        if contest.players != 2:
            sample_keys(contest.players, to_board, contest, key, samples, out)
        elif to_board == 5:     # With constants, the compiler drops the loops.
            sample_keys(2, 5, contest, key, samples, out)
        else:
            sample_keys(2, to_board, contest, key, samples, out)
        return
    fill_deck(&deck, contest.unseen)
    deck.stream.state = key
    if contest.players == 2:    # With a constant, the compiler drops the loops.
        sample_for(2, ranking, contest, &deck, samples, out)
    else:
        sample_for(contest.players, ranking, contest, &deck, samples, out)


cdef struct Boards:             # Those that differ in nothing but the ranks that are still to come.
    uint64_t key, mask          # The cards so far. Those that came by rank alone have no suit.
    int64_t count


cdef inline void score_boards(
    const Contest* contest, Boards boards, bint with_flushes, Outcomes* out
) noexcept nogil:
    """With flushes, these boards have been scored without them, and that is taken back."""
    cdef uint32_t best = 1, seats = 0, best_suited = 1, suited = 0
    cdef uint64_t key
    cdef int player
    for player in range(contest.players):
        key = contest.hole[player].key + boards.key
        seats = with_challenger(seats, &best, player, unsuited_value(key))
        if with_flushes:
            suited = with_challenger(
                suited, &best_suited, player,
                table_value(key, contest.hole[player].mask | boards.mask),
            )
    if not with_flushes:
        credit(seats, seats, boards.count, out)
    elif suited != seats:
        credit(seats, seats, -boards.count, out)
        credit(suited, suited, boards.count, out)


cdef void deal_ranks(
    const Contest* contest, const int* unseen, Boards boards, int least, int more,
    bint with_flushes, Outcomes* out,
) noexcept nogil:
    """Add `more` cards of rank `least` or higher. `unseen` has how many there are of each."""
    cdef Boards larger
    cdef int rank, taken
    if not more:
        score_boards(contest, boards, with_flushes, out)
        return
    for rank in range(least, RANKS):
        larger = boards
        for taken in range(1, min(more, unseen[rank]) + 1):
            larger.key += <uint32_t>CARD_KEY[4 * rank]
            larger.count = larger.count * (unseen[rank] - taken + 1) // taken
            deal_ranks(contest, unseen, larger, rank + 1, more - taken, with_flushes, out)


cdef void deal_suit(
    const Contest* contest, const int* others, Boards boards, int least, int more, int lacking,
    Outcomes* out,
) noexcept nogil:
    """Add cards of one suit from `least` up, `lacking` or more of them, and then `others`."""
    cdef int card
    if lacking <= 0:
        deal_ranks(contest, others, boards, 0, more, True, out)
    for card in range(least, CARDS if more >= max(lacking, 1) else 0, 4):
        if contest.unseen & CARD_MASK[card]:
            deal_suit(
                contest, others,
                Boards(boards.key + CARD_KEY[card], boards.mask | CARD_MASK[card], 1),
                card + 4, more - 1, lacking - 1, out,
            )


cdef bint can_deal_by_rank(const Ranking* ranking, const Contest* contest) noexcept nogil:
    """With two cards each and five on the board, flushes can come in only one suit at a time."""
    cdef int player
    for player in range(contest.players):
        if contest.hole_size[player] > 2:
            return False
    return (
        ranking.halves == 1 and ranking.by_table[0] and not contest.wild
        and contest.board.count + 2 <= contest.board_size <= 5
    )


cdef void deal_board_by_rank(const Contest* contest, Outcomes* out) noexcept nogil:
    """Score every board as if there were no suits, and then put right those with a flush."""
    cdef Boards boards = Boards(contest.board.key, contest.board.mask, 1)
    cdef int unseen[RANKS]
    cdef int others[RANKS]
    cdef int rank, suit, player, longest, more = contest.board_size - contest.board.count
    memset(unseen, 0, sizeof(unseen))
    for suit in range(4):
        for rank in range(RANKS):
            unseen[rank] += suit_ranks(contest.unseen, suit) >> rank & 1
    deal_ranks(contest, unseen, boards, 0, more, False, out)
    for suit in range(4):
        longest = 0
        for player in range(contest.players):
            longest = max(
                longest, count_bits(suit_ranks(contest.hole[player].mask | boards.mask, suit))
            )
        for rank in range(RANKS):
            others[rank] = unseen[rank] - (suit_ranks(contest.unseen, suit) >> rank & 1)
        deal_suit(contest, others, boards, suit, more, 5 - longest, out)


cdef void deal_out(
    const Ranking* ranking, Contest* contest, int player, int least, Outcomes* out
) noexcept nogil:
    """Complete each player's cards from `player` on, then the board, with rising cards."""
    cdef bint is_board = player == contest.players
    cdef Cards* cards = &contest.board if is_board else &contest.hole[player]
    cdef Cards before = cards[0]
    cdef int card
    if is_board and not least and can_deal_by_rank(ranking, contest):
        deal_board_by_rank(contest, out)
    elif cards.count < (contest.board_size if is_board else contest.hole_size[player]):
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
