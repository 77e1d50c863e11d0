# The bets of a heads-up hand, sorted into a few slots, and a seat's story of its own bets.
from libc.stdint cimport int64_t, uint32_t

from engine_ext.bots.native cimport plain_move, raise_near
from engine_ext.cards.rng cimport Stream, below
from engine_ext.game.betting cimport as_meant, faces_bet
from engine_ext.game.state cimport CALL, RAISE, Move, Public

cdef enum:                      # The first two slots are FOLD and CALL.
    LEAST = 2                   # The least raise, which is a tiny bet in a large pot.
    FIRST_SIZE = 3              # Then one for each size, from a third of the pot to five pots.
    MOST = 10
    SLOTS = 11

cdef enum:                      # Sizes as a player would speak of them.
    NO_BET, SMALL, LARGE, OVERBET

cdef enum:
    ROUNDS = 8                  # Later rounds count as the last of these.
    MOST_BETS = 12              # In a round. Deep stacks must not make a hand endless.
    KINDS_ONLY = 0x33333333     # A story without its sizes.


cdef inline int size_of(int64_t chips, int64_t pot) noexcept nogil:
    """From 1 to 9, by the share of the pot. Sizes 2 to 8 have the slots from FIRST_SIZE."""
    chips *= 100
    return (
        1 + (chips > 22 * pot) + (chips > 41 * pot) + (chips > 61 * pot) + (chips > 86 * pot)
        + (chips > 122 * pot) + (chips > 195 * pot) + (chips > 350 * pot) + (chips > 800 * pot)
    )


cdef inline int rough_size(int size) noexcept nogil:
    return (size > 0) + (size > 3) + (size > 5)


cdef inline int size_faced(const Public* public) noexcept nogil:
    return size_of(public.to_call, public.pot - public.to_call) if faces_bet(public) else 0


cdef inline int size_made(const Public* public, Move move) noexcept nogil:
    return size_of(move.amount - public.high, public.pot + public.to_call)


cdef inline int round_of(const Public* public) noexcept nogil:
    return min(public.round, ROUNDS - 1)


cdef inline Move move_in(const Public* public, int slot) noexcept nogil:
    """A legal move, which several slots may share."""
    cdef int64_t most = max(public.max_raise_to, public.big_raise_to), total
    cdef int64_t[7] percent = [33, 50, 75, 100, 150, 250, 500]
    if slot < LEAST or public.bets >= MOST_BETS:
        return as_meant(public, plain_move(min(slot, <int>CALL)))
    if slot == LEAST or slot == MOST:
        return raise_near(public, most if slot == MOST else 0)
    total = public.high + ((public.pot + public.to_call) * percent[slot - FIRST_SIZE] + 50) // 100
    return raise_near(public, most if 5 * total >= 4 * most else total)


cdef inline int random_slot(Stream* stream) noexcept nogil:
    """Half are calls, and none is a fold, which would teach nothing."""
    return max(<int>CALL, <int>SLOTS - 1 - <int>below(stream, 2 * (SLOTS - LEAST)))


cdef inline int slot_of(const Public* public, Move move) noexcept nogil:
    if move.kind != RAISE:
        return move.kind
    cdef int size = size_made(public, move)
    cdef bint is_most = move.amount >= public.max_raise_to
    if size == 1 or (move.amount == public.min_raise_to and not (is_most and size > 6)):
        return LEAST
    # A small all-in goes by its size, or the model would learn to push deep stacks from it.
    return MOST if is_most and size > 6 else min(size - 2 + FIRST_SIZE, MOST - 1)


cdef inline uint32_t story_after(uint32_t story, const Public* public, Move move) noexcept nogil:
    """Four bits a round, for the seat's last move: check, call, bet or raise, and then its size.

    Heads-up that tells who bet last too, so a bot needs no log of the hand.
    """
    cdef int shift = 4 * round_of(public), size = size_faced(public)
    cdef uint32_t kind = size != 0
    if move.kind == RAISE:
        kind, size = 2 + (public.bets > (public.round == 0)), size_made(public, move)
    return story & ~(15u << shift) | (kind | rough_size(size) << 2) << shift
