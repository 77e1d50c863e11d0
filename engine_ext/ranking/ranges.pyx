"""Equity between ranges, by sampling or by dealing out every case."""
from libc.string cimport memset

from engine_ext.cards.card cimport CARD_MASK, Cards, add_card, clear_cards
from engine_ext.cards.rng cimport Stream, below, next_word
from engine_ext.ranking.equity cimport all_outcomes, sample_outcomes

cdef enum:                      # Sampling gives up after so many draws in which two cards clash.
    FIRST_CLASHES = 10_000_000
    CLASHES_A_SAMPLE = 10_000


cdef inline bint give_holding(Contest* contest, int player, const uint8_t* holding) noexcept nogil:
    cdef uint64_t mask = CARD_MASK[holding[0]] | CARD_MASK[holding[1]]
    if mask & ~contest.unseen:
        return False
    contest.unseen ^= mask
    clear_cards(&contest.hole[player])
    add_card(&contest.hole[player], holding[0])
    add_card(&contest.hole[player], holding[1])
    return True


cdef void add_outcomes(Outcomes* out, const Outcomes* more, int players, int times) noexcept nogil:
    cdef int player
    out.count += times * more.count
    for player in range(players):
        out.share[player] += times * more.share[player]
        out.wins[player] += times * more.wins[player]
        out.ties[player] += times * more.ties[player]


cdef bint draw_holdings(Contest* contest, const Ranges* ranges, Stream* stream) noexcept nogil:
    """After a clash all must draw again, or the first player's holdings would come too evenly."""
    cdef int player, size
    for player in range(contest.players):
        size = ranges.size[player]
        if size and not give_holding(contest, player, ranges.holding[player][below(stream, size)]):
            return False
    return True


cdef void sample_range_outcomes(
    const Ranking* ranking, const Contest* contest, const Ranges* ranges, uint64_t key,
    int64_t samples, Outcomes* out,
) noexcept nogil:
    cdef Contest dealt = contest[0]
    cdef Stream stream = Stream(key)
    cdef Outcomes one
    cdef int64_t clashes = 0
    memset(out, 0, sizeof(Outcomes))
    while out.count < samples:
        dealt.unseen = contest.unseen
        if draw_holdings(&dealt, ranges, &stream):
            sample_outcomes(ranking, &dealt, next_word(&stream), 1, &one)
            add_outcomes(out, &one, contest.players, 1)
            continue
        clashes += 1
        if clashes > FIRST_CLASHES + CLASHES_A_SAMPLE * out.count:
            out.count = 0
            return


cdef inline uint64_t renamed(const Cards* hole, const uint8_t* suit_for) noexcept nogil:
    cdef int one = hole.card[0], other = hole.card[1]
    return CARD_MASK[one & ~3 | suit_for[one & 3]] | CARD_MASK[other & ~3 | suit_for[other & 3]]


cdef int deals_alike(const Contest* contest, const Ranges* ranges) noexcept nogil:
    """How many deals are this one with its suits renamed; or 0, if one of them stands for it."""
    cdef int index, player, unchanged = 0
    cdef uint64_t other
    for index in range(ranges.renamings):
        for player in range(contest.players):
            if ranges.size[player]:
                other = renamed(&contest.hole[player], ranges.suit_for[index])
                if other < contest.hole[player].mask:
                    return 0
                if other > contest.hole[player].mask:
                    break
        else:
            unchanged += 1
    return ranges.renamings // unchanged


cdef void deal_holdings(
    const Ranking* ranking, Contest* contest, const Ranges* ranges, int player, Outcomes* out
) noexcept nogil:
    cdef uint64_t unseen = contest.unseen
    cdef Outcomes these
    cdef int index, times
    if player == contest.players:
        if times := deals_alike(contest, ranges):
            all_outcomes(ranking, contest, &these)
            add_outcomes(out, &these, contest.players, times)
        return
    if not ranges.size[player]:
        deal_holdings(ranking, contest, ranges, player + 1, out)
    for index in range(ranges.size[player]):
        if give_holding(contest, player, ranges.holding[player][index]):
            deal_holdings(ranking, contest, ranges, player + 1, out)
            contest.unseen = unseen


cdef void all_range_outcomes(
    const Ranking* ranking, const Contest* contest, const Ranges* ranges, Outcomes* out
) noexcept nogil:
    cdef Contest dealt = contest[0]
    memset(out, 0, sizeof(Outcomes))
    deal_holdings(ranking, &dealt, ranges, 0, out)
