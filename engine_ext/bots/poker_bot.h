/* The interface of a compiled bot, for C and C++. See docs/compiled-bots.md in poker-tournament.
 *
 * Define poker_act, and any of the other functions at the end of this file. Names mean what they
 * do in a Python bot's Observation. Whatever a function is given is true only until it returns.
 */
#ifndef POKER_BOT_H
#define POKER_BOT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define POKER_VERSION 1 /* It changes whenever a library must be built again. */

enum { POKER_MAX_SEATS = 10, POKER_MAX_CARDS = 20, POKER_NO_CARD = 255 };

/* A card is 4 * rank + suit, with ranks from 0 (deuce) to 12 (ace), and suits c, d, h, s. */
typedef uint8_t PokerCard;

enum { POKER_FIXED_LIMIT, POKER_SPREAD_LIMIT, POKER_POT_LIMIT, POKER_NO_LIMIT };

enum { /* What is asked. */
    POKER_HAND_OVER,
    POKER_BET, POKER_BRING_IN, POKER_OPEN,                             /* Of poker_act. */
    POKER_DRAW, POKER_DISCARD, POKER_PASS, POKER_ARRANGE, POKER_SWAP   /* Of poker_choose. */
};

enum { POKER_FOLD, POKER_CALL, POKER_RAISE_TO, POKER_CHOOSE };

/* A fold is a check where that is free, and so is a call. Neither reads `amount`.
 * For POKER_RAISE_TO it is one's total for the round. For POKER_CHOOSE it is:
 *   to draw, discard or pass  the cards to give up, with bit i for hole[i];
 *   to arrange                such a mask of the front row, plus the middle row's shifted by 13;
 *   to swap                   0 for no role, 1 for wild, or 2 for fatal. */
typedef struct PokerMove {
    int64_t kind, amount;
} PokerMove;

enum { /* Kinds of event. */
    POKER_EVENT_ANTE, POKER_EVENT_BLIND, POKER_EVENT_BOARD = 3,
    POKER_EVENT_FOLD, POKER_EVENT_CHECK, POKER_EVENT_CALL, POKER_EVENT_BET, POKER_EVENT_RAISE,
    POKER_EVENT_RETURN, POKER_EVENT_SHOW, POKER_EVENT_MUCK, POKER_EVENT_WIN,
    POKER_EVENT_BRING_IN, POKER_EVENT_DEAL_UP, POKER_EVENT_TURN_UP, POKER_EVENT_OUT,
    POKER_EVENT_DISCARD, POKER_EVENT_ROLL, POKER_EVENT_PASS, POKER_EVENT_DECLINE,
    POKER_EVENT_MOVE_WILD, POKER_EVENT_MOVE_FATAL, POKER_EVENT_PENALTY, POKER_EVENT_SCORE,
    POKER_EVENT_PROTECTED, POKER_EVENT_RAKE
};

typedef struct PokerEvent {
    int64_t amount;
    int32_t kind, seat, round; /* The seat is -1 if there is none. */
    int32_t card_count;        /* 0 if another seat's cards are hidden. */
    PokerCard cards[POKER_MAX_CARDS];
} PokerEvent;

/* A hand as one seat sees it. Past its count, a list of cards has POKER_NO_CARD. */
typedef struct PokerView {
    int32_t decision, to_choose, round;
    int32_t seat, seats, button;
    uint32_t live; /* Bit i is set if seat i is still in the hand. */
    int32_t hole_count, board_count;
    PokerCard hole[POKER_MAX_CARDS], board[POKER_MAX_CARDS];
    int32_t limit;
    int64_t pot, to_call;
    int64_t min_raise_to, max_raise_to; /* Both are 0 if one may not raise. */
    int64_t big_raise_to;               /* One more legal total, on an open pair in stud; else 0. */
    int64_t stacks[POKER_MAX_SEATS], bets[POKER_MAX_SEATS];
    int64_t payouts[POKER_MAX_SEATS]; /* Only in poker_hand_ended. */
    int64_t hand_number, match_length;
    double time_left;

    const char *variant;
    int64_t small_bet, ante, blinds[POKER_MAX_SEATS];
    int32_t players[POKER_MAX_SEATS];
    int32_t level, players_left; /* In an event; else 0. */

    uint32_t wild_cards;              /* Bit i is set if hole[i] is wild. */
    uint32_t wild_ranks, fatal_ranks; /* Bit 0 is the deuce. */
    uint8_t card_counts[POKER_MAX_SEATS], up_counts[POKER_MAX_SEATS];
    PokerCard up_cards[POKER_MAX_SEATS][POKER_MAX_CARDS];

    /* Call these from one thread, and only while the function that got the view is running. */
    uint32_t (*randrange)(uint32_t bound); /* From 0 to bound - 1. */
    double (*random)(void);                /* From 0 up to 1. */
    const PokerEvent *(*history)(size_t *count);
    double (*equity)(int32_t samples);     /* NaN in a game with no pot, or for samples under 1. */
    uint32_t (*rank_hand)(void);           /* Of one's best hand now. Greater is better. */
    PokerMove (*default_move)(void);
    void (*print)(const char *line);       /* To the bot's log. */
} PokerView;

/* The keys of the bot's entry. One that poker_load does not ask for is refused as a mistake. */
typedef struct PokerSettings {
    double (*number)(const char *name, double otherwise);          /* True is 1, and false is 0. */
    const char *(*text)(const char *name, const char *otherwise);  /* A list is JSON. It lasts. */
} PokerSettings;

#pragma GCC visibility push(default)

/* Bets. `self` is what poker_new gave, or NULL. */
PokerMove poker_act(void *self, const PokerView *view);
/* All other decisions. Without it, they get default_move(). */
PokerMove poker_choose(void *self, const PokerView *view);
void poker_hand_ended(void *self, const PokerView *view);

/* Called first, in the bot's folder. Gives NULL, or says why the bot cannot play. */
const char *poker_load(const PokerSettings *settings);
/* Makes and frees what one player remembers, for one seating of a match. */
void *poker_new(uint64_t seed);
void poker_free(void *self);

#ifdef __cplusplus
extern
#endif
__attribute__((weak, used)) const int32_t poker_version = POKER_VERSION;

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
#endif
