# One hand. No pointers: assignment makes a full copy.
from libc.stdint cimport int64_t, uint8_t, uint32_t

from engine_ext.cards.bits cimport bit, lowest_bit
from engine_ext.cards.card cimport MAX_SEATS, Cards

cdef enum:                      # Kinds of decision.
    HAND_OVER, BETTING

cdef enum:                      # Kinds of action. They enter the digest, so add only at the end.
    FOLD, CALL, RAISE


cdef struct Move:
    int64_t kind
    int64_t amount              # For a raise, the seat's total for the round.


cdef struct Setup:              # How a hand starts.
    int seats
    uint32_t seated             # Those dealt in.
    int button                  # It may be on an empty seat.
    int last_blind              # The seat on its left opens the first round.
    int64_t stack[MAX_SEATS]
    int64_t ante                # From everyone. It counts toward side pots.
    int64_t dead[MAX_SEATS]     # Posts that go whole to the main pot.
    int64_t live[MAX_SEATS]     # Blinds and straddles.


cdef struct Public:             # What every seat may know.
    int decision
    int actor                   # Who decides; between decisions, who last did.
    int64_t to_call             # No more than the actor's stack.
    int64_t min_raise_to        # Both are 0 when the actor may not raise.
    int64_t max_raise_to

    int seats, button
    int phase                   # The next one to start.
    int round                   # Betting rounds are counted from 0.
    uint32_t seated
    uint32_t live               # Still in the hand.
    uint32_t active             # Live, and with chips.

    # The betting round. Every active seat has paid `base` when it starts.
    int64_t base
    int64_t high                # The bet to match, even if a short blind did not reach it.
    int64_t full_bet            # What the least raise is counted from.
    int64_t raise_size          # The last full bet or raise.
    int64_t reopening           # A seat that has acted must face this much to raise.
    int bets, max_bets
    uint32_t waiting            # Still to act.
    uint32_t acted              # Since the last full bet or raise.
    uint32_t barred             # Checked, where check-raising is forbidden.
    int first_to_show

    int64_t pot                 # All chips put in, this round's too.
    int64_t dead                # The part of the pot that is in nobody's `paid`.
    int64_t stack[MAX_SEATS]
    int64_t paid[MAX_SEATS]     # Over the whole hand. Side pots are cut from these.
    int departures
    uint8_t departed[MAX_SEATS]  # Seats in the order that they left the hand.
    Cards board


cdef struct Hand:
    Public public
    Cards hole[MAX_SEATS]       # Each seat's private part.


cdef inline int seat_after(uint32_t seats, int seat) noexcept nogil:
    """The first of `seats` to the left of `seat`, which itself comes last."""
    return (seat + 1 + lowest_bit((seats | seats << 16) >> (seat + 1))) & 15


cdef inline int64_t bet_of(const Public* public, int seat) noexcept nogil:
    """What a seat has put in during this round."""
    return max(public.paid[seat] - public.base, 0)


cdef inline int64_t take_chips(Public* public, int seat, int64_t amount) noexcept nogil:
    """Move up to `amount` from a stack to the pot, and say how much that was."""
    cdef int64_t stack = public.stack[seat]
    amount = min(amount, stack)
    public.stack[seat] = stack - amount
    public.pot += amount
    public.active &= ~(<uint32_t>(amount == stack) << seat)
    return amount


cdef inline void leave_hand(Public* public, int seat) noexcept nogil:
    public.live &= ~bit(seat)
    public.active &= ~bit(seat)
    public.departed[public.departures] = seat
    public.departures += 1
