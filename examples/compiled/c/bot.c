#include "poker_bot.h"

static double value;

const char *poker_load(const PokerSettings *settings) {
    value = settings->number("value", 0.7);
    return value >= 0 && value <= 1 ? NULL : "value must be from 0 to 1";
}

PokerMove poker_act(void *self, const PokerView *view) {
    double equity = view->equity(200);
    if (equity > value && view->max_raise_to)
        return (PokerMove){POKER_RAISE_TO, view->min_raise_to};
    int is_worth_it = equity * (view->pot + view->to_call) >= view->to_call;
    return (PokerMove){is_worth_it ? POKER_CALL : POKER_FOLD};
}
