# What the engine uses of poker_bot.h. Its numbers for decisions, moves, limits and events are the
# engine's own.
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

cdef extern from "poker_bot.h" nogil:
    enum:
        POKER_VERSION, POKER_MAX_SEATS, POKER_MAX_CARDS, POKER_NO_CARD

    ctypedef struct PokerMove:
        int64_t kind, amount

    ctypedef struct PokerEvent:
        int64_t amount
        int32_t kind, seat, round, card_count
        uint8_t cards[20]

    ctypedef struct PokerView:
        int32_t decision, to_choose, round, seat, seats, button
        uint32_t live
        int32_t hole_count, board_count
        uint8_t hole[20]
        uint8_t board[20]
        int32_t limit
        int64_t pot, to_call, min_raise_to, max_raise_to, big_raise_to
        int64_t stacks[10]
        int64_t bets[10]
        int64_t payouts[10]
        int64_t hand_number, match_length
        double time_left
        const char* variant
        int64_t small_bet, ante
        int64_t blinds[10]
        int32_t players[10]
        int32_t level, players_left
        uint32_t wild_cards, wild_ranks, fatal_ranks
        uint8_t card_counts[10]
        uint8_t up_counts[10]
        uint8_t up_cards[10][20]
        uint32_t (*randrange)(uint32_t bound) noexcept
        double (*random)() noexcept
        const PokerEvent* (*history)(size_t* count) noexcept
        double (*equity)(int32_t samples) noexcept
        uint32_t (*rank_hand)() noexcept
        PokerMove (*default_move)() noexcept
        void (*print)(const char* line) noexcept
