// Bluffs for as long as its opponents have folded in most hands.
#include "poker_bot.h"

struct Notes {
    int hands = 0, folds = 0;
};

void *poker_new(uint64_t) { return new Notes; }
void poker_free(void *self) { delete static_cast<Notes *>(self); }

void poker_hand_ended(void *self, const PokerView *view) {
    auto &notes = *static_cast<Notes *>(self);
    size_t count;
    const PokerEvent *events = view->history(&count);
    notes.hands++;
    for (size_t i = 0; i < count; i++)
        notes.folds += events[i].kind == POKER_EVENT_FOLD && events[i].seat != view->seat;
}

PokerMove poker_act(void *self, const PokerView *view) {
    const auto &notes = *static_cast<Notes *>(self);
    if (2 * notes.folds >= notes.hands && view->max_raise_to)
        return {POKER_RAISE_TO, view->min_raise_to};
    return {POKER_CALL, 0};
}
