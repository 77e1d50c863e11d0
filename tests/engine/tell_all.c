/* Prints all of each view as a line of JSON, and plays at random. */
#include <math.h>
#include <stdio.h>

#include "poker_bot.h"

static char line[1 << 18], *end;

#define SAY(...) (end += sprintf(end, __VA_ARGS__))
#define FIELD(name) SAY("\"" #name "\":%lld,", (long long)view->name)
#define ITEMS(array, count) \
    for (int i = (SAY("["), 0); i < (count) || (SAY("],"), 0); i++) \
        SAY(i ? ",%lld" : "%lld", (long long)(array)[i])
#define LIST(name, count) SAY("\"" #name "\":"); ITEMS(view->name, count)

static void tell(const PokerView *view) {
    size_t count;
    const PokerEvent *events = view->history(&count);
    double equity = view->equity(3);
    end = line, SAY("{");
    FIELD(decision), FIELD(to_choose), FIELD(round), FIELD(seat), FIELD(seats), FIELD(button);
    FIELD(live), FIELD(hole_count), FIELD(board_count), FIELD(limit), FIELD(pot), FIELD(to_call);
    FIELD(min_raise_to), FIELD(max_raise_to), FIELD(big_raise_to), FIELD(hand_number);
    FIELD(match_length), FIELD(small_bet), FIELD(ante), FIELD(level), FIELD(players_left);
    FIELD(wild_cards), FIELD(wild_ranks), FIELD(fatal_ranks);
    LIST(hole, POKER_MAX_CARDS); LIST(board, POKER_MAX_CARDS);
    LIST(stacks, POKER_MAX_SEATS); LIST(bets, POKER_MAX_SEATS); LIST(payouts, POKER_MAX_SEATS);
    LIST(blinds, POKER_MAX_SEATS); LIST(players, POKER_MAX_SEATS);
    LIST(card_counts, POKER_MAX_SEATS); LIST(up_counts, POKER_MAX_SEATS);
    SAY("\"up_cards\":[");
    for (int seat = 0; seat < POKER_MAX_SEATS; seat++) ITEMS(view->up_cards[seat], POKER_MAX_CARDS);
    end--, SAY("],\"history\":[ ");
    for (const PokerEvent *event = events; event < events + count; event++) {
        SAY("[%d,%d,%lld,", event->kind, event->seat, (long long)event->amount);
        ITEMS(event->cards, POKER_MAX_CARDS);
        SAY("%d,%d],", event->card_count, event->round);
    }
    end--, SAY("],\"variant\":\"%s\",\"rank\":%u,", view->variant, view->rank_hand());
    SAY("\"has_bank\":%d,", isfinite(view->time_left));
    SAY("\"equity\":%.17g,\"random\":%.17g}", isnan(equity) ? -1 : equity, view->random());
    view->print(line);
}

PokerMove poker_act(void *self, const PokerView *view) {
    uint32_t pick = view->randrange(8);
    tell(view);
    if (pick < 2 && view->max_raise_to) {
        int64_t total = pick && view->big_raise_to ? view->big_raise_to : view->min_raise_to;
        return (PokerMove){POKER_RAISE_TO, total};
    }
    return (PokerMove){pick == 7 ? POKER_FOLD : POKER_CALL, 99};
}

PokerMove poker_choose(void *self, const PokerView *view) {
    tell(view);
    if (view->decision == POKER_ARRANGE) return view->default_move();
    if (view->decision == POKER_SWAP) return (PokerMove){POKER_CHOOSE, view->randrange(3)};
    int count = view->decision == POKER_DRAW ? view->randrange(3) : view->to_choose;
    return (PokerMove){POKER_CHOOSE, (1 << count) - 1};
}

void poker_hand_ended(void *self, const PokerView *view) { tell(view); }
