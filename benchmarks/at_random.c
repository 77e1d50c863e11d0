/* W1's bot: uniform over the distinct ones of fold, check or call, a pot-size raise and all in. */
#include "poker_bot.h"

PokerMove poker_act(void *self, const PokerView *view) {
    int64_t least = view->min_raise_to, most = view->max_raise_to;
    int64_t pot_size = view->bets[view->seat] + 2 * view->to_call + view->pot;
    pot_size = pot_size < least ? least : pot_size;
    pot_size = pot_size > most ? most : pot_size;
    int first = view->to_call == 0, last = 1 + (most != 0) + (pot_size < most);
    int pick = first + view->randrange(last - first + 1);
    int is_all_in = pick > POKER_RAISE_TO;
    return (PokerMove){pick - is_all_in, is_all_in ? most : pot_size};
}
