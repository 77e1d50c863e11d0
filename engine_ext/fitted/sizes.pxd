# A stand-in's moves: fold, call, the largest raise, and a few sizes of raise that suit its bot.
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint16_t

from engine_ext.cards.bits cimport clamp
from engine_ext.game.betting cimport faces_bet
from engine_ext.game.state cimport CALL, FOLD, RAISE, Move, Public

cdef enum:                      # Options. The first two are FOLD and CALL.
    FIRST_SIZE = 2
    SIZES = 5
    LARGEST = FIRST_SIZE + SIZES
    OPTIONS = LARGEST + 1

cdef enum:                      # What a size is a share of. The first two add to the bet.
    POT_AFTER_CALL, POT_AS_IT_IS, TOTAL_BY_POT, TOTAL_BY_BET, TOTAL_BY_SMALL_BET
    MEASURES

cdef enum:
    WHOLE = 300                 # So that hundredths and thirds are exact.
    MOST_BETS = 128             # In a round. Stand-ins then stop raising, so that playouts end.
    RAISES_KEPT = 96


cdef struct Size:
    uint16_t share
    uint8_t measure
    uint8_t rounding            # Added before dividing by WHOLE.


cdef struct Raise:              # A raise that a bot made, and what its size may have come from.
    int64_t total, pot, to_call, high, least, most


cdef struct Raises:
    int count
    Raise made[RAISES_KEPT]


cdef inline Raise raise_at(const Public* public, int64_t total) noexcept nogil:
    return Raise(
        total, public.pot, public.to_call, public.high, public.min_raise_to, public.max_raise_to
    )


cdef inline int64_t measured(const Raise* made, int measure, int64_t small_bet) noexcept nogil:
    if measure == POT_AFTER_CALL:
        return made.pot + made.to_call
    if measure == TOTAL_BY_BET:
        return made.high
    return small_bet if measure == TOTAL_BY_SMALL_BET else made.pot


cdef inline int64_t total_for(Size size, const Raise* made, int64_t small_bet) noexcept nogil:
    cdef int64_t chips = measured(made, size.measure, small_bet)
    cdef int64_t total = (chips * size.share + size.rounding) // WHOLE
    return clamp(total + made.high * (size.measure <= POT_AS_IT_IS), made.least, made.most)


cdef inline Move move_for(
    int option, const Size* sizes, const Public* public, int64_t small_bet
) noexcept nogil:
    """The legal move that comes nearest to an option."""
    cdef Raise made
    if option == FOLD and faces_bet(public):
        return Move(FOLD, 0)
    if option < FIRST_SIZE or not public.max_raise_to or public.bets >= MOST_BETS:
        return Move(CALL, 0)
    if option == LARGEST:
        return Move(RAISE, max(public.max_raise_to, public.big_raise_to))
    made = raise_at(public, 0)
    return Move(RAISE, total_for(sizes[option - FIRST_SIZE], &made, small_bet))


cdef inline int64_t miss(int64_t total, int64_t meant) noexcept nogil:
    """Any difference at all takes playouts, and a large one adds noise too."""
    if total == meant:
        return 0
    return 16 + 256 - 256 * min(total, meant) // max(total, meant)


cdef inline int option_for(
    Move move, const Size* sizes, const Public* public, int64_t small_bet
) noexcept nogil:
    """The first of the options that come nearest to a bet."""
    cdef int option, nearest = FIRST_SIZE
    cdef int64_t least = INT64_MAX, missed
    if move.kind != RAISE:
        return FOLD if move.kind == FOLD else CALL
    for option in range(FIRST_SIZE, OPTIONS):
        missed = miss(move_for(option, sizes, public, small_bet).amount, move.amount)
        if missed < least:
            least, nearest = missed, option
    return nearest


cdef inline Size size_near(const Raise* made, int guess, int64_t small_bet) noexcept nogil:
    """One of `MEASURES * 9` guesses at the rule behind a raise."""
    cdef int measure = guess // 9, rounding = guess % 3, fineness = guess // 3 % 3
    cdef int64_t step = WHOLE // (20 if fineness == 0 else 12 if fineness == 1 else 100)
    cdef int64_t chips = max(measured(made, measure, small_bet), 1) * step
    cdef int64_t part = made.total - made.high * (measure <= POT_AS_IT_IS)
    cdef int64_t share = clamp((part * WHOLE + chips // 2) // chips * step, 0, 50 * WHOLE)
    return Size(share, measure, WHOLE // 2 - rounding if rounding < 2 else 0)


cdef inline int64_t misses_with(
    Size size, const Raises* raises, const int64_t* missed, int64_t small_bet, int64_t enough
) noexcept nogil:
    cdef int64_t total = 0
    cdef int index
    cdef const Raise* made
    for index in range(raises.count):
        made = &raises.made[index]
        total += min(missed[index], miss(total_for(size, made, small_bet), made.total))
        if total >= enough:
            break
    return total


cdef inline void choose_sizes(Size* sizes, const Raises* raises, int64_t small_bet) noexcept nogil:
    """One at a time, each the size that brings most raises near, while that gains enough."""
    cdef int64_t missed[RAISES_KEPT]
    cdef int64_t least = INT64_MAX, total
    cdef int slot, index, guess
    cdef const Raise* made
    cdef Size size
    for index in range(raises.count):
        missed[index] = INT64_MAX
    sizes[0] = Size(WHOLE, POT_AFTER_CALL, 0)
    for slot in range(SIZES):
        sizes[slot] = sizes[0]
        least -= raises.count // 2
        for index in range(slot % max(raises.count, 1), raises.count * (least > 0), 4):
            for guess in range(-1, MEASURES * 9):
                size = Size(0, POT_AFTER_CALL, 0)  # The least raise.
                if guess >= 0:
                    size = size_near(&raises.made[index], guess, small_bet)
                total = misses_with(size, raises, missed, small_bet, least)
                if total < least:
                    least, sizes[slot] = total, size
        for index in range(raises.count):
            made = &raises.made[index]
            total = total_for(sizes[slot], made, small_bet)
            missed[index] = min(missed[index], miss(total, made.total))
