# One hand. No pointers: assignment makes a full copy.
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from engine_ext.cards.bits cimport bit, highest_bit, lowest_bit
from engine_ext.cards.card cimport MAX_SEATS, Cards

cdef enum:                      # Kinds of decision.
    HAND_OVER
    BETTING, BRINGING_IN, OPENING           # Answered with a fold, call or raise.
    DRAWING, DISCARDING, PASSING            # The choice is a mask of places in the seat's cards.
    ARRANGING                               # The front's places, then the middle's.
    SWAPPING                                # A role, or NO_ROLE.
    SHOWING

cdef enum:
    NO_ROLE, WILD_ROLE, FATAL_ROLE

cdef enum:
    PILE_SIZE = 10
    CHINESE_SEATS = 4

cdef enum:                      # Kinds of action. They enter the digest, so add only at the end.
    FOLD, CALL, RAISE, CHOOSE
    PROTECT                     # Not a move that a bot can make: its clock ran out.


cdef struct Move:
    int64_t kind
    int64_t amount              # For a raise, the seat's total for the round; a choice; else 0.


cdef struct Setup:              # How a hand starts.
    int seats
    uint32_t seated             # A mask of them all: a hand has no empty seat.
    int button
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
    int64_t big_raise_to        # One more legal total, on an open pair; else 0.
    int to_choose               # How many cards to discard or pass.

    int seats, button, last_blind
    int phase                   # The first that has not ended. A plain round ends its own at once.
    int street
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
    int actions                 # Counted only under the ACPC's rules.
    uint32_t waiting            # Still to act.
    uint32_t acted              # Since the last full bet or raise.
    uint32_t barred             # Checked, where check-raising is forbidden.
    int first_to_show           # Or the first live seat after it.
    bint completing             # The bring-in has not been completed.
    int64_t big_size            # The size that an open pair allows, until it is used; else 0.
    int64_t last_high           # Of the round that ended last.

    int64_t pot                 # All chips put in, this round's too.
    int64_t dead                # The part of the pot that is in nobody's `paid`.
    int64_t stack[MAX_SEATS]
    int64_t paid[MAX_SEATS]     # Over the whole hand. Side pots are cut from these.
    int departures
    uint8_t departed[MAX_SEATS]  # Seats in the order that they left the hand.
    Cards board
    uint8_t held[MAX_SEATS]     # How many cards each seat has.

    # From here on is what flop games leave at zero.
    int step                    # How far the phase has got; 0 before it starts.
    uint32_t pending            # The seats that it has yet to serve.
    int turn                    # The seat that it served last.
    uint32_t wild_ranks, fatal_ranks
    uint64_t wild               # Masks of cards.
    uint64_t dealt_up
    uint64_t exposed            # Seen by all, the board aside.
    uint8_t drawn[MAX_SEATS]    # In each seat's last draw.
    int scores[CHINESE_SEATS][CHINESE_SEATS]
    Cards up[MAX_SEATS]


cdef struct Hand:
    Public public
    Cards hole[MAX_SEATS]       # Each seat's private part: all its cards, the up cards too.
    # No seat sees these.
    uint8_t pile[MAX_SEATS][PILE_SIZE]      # Cards to roll over.
    uint8_t extra[2][4]                     # What each bonus card and each swap card would bring.


cdef inline int seat_after(uint32_t seats, int seat) noexcept nogil:
    """The first of `seats` to the left of `seat`, which itself comes last."""
    return lowest_bit(seats * 0x10001u & 0xFFFFFFFFu << (seat + 1)) & 15


cdef inline int seat_before(uint32_t seats, int seat) noexcept nogil:
    """The first of `seats` to the right of `seat`, which itself comes last."""
    return highest_bit(seats * 0x10001u & (bit(seat + 16) - 1)) & 15


cdef inline uint32_t seats_between(int first, int last) noexcept nogil:
    """Going left, without either. From a seat to itself, that is all the others."""
    cdef uint32_t after = ~(bit(first + 1) - 1), before = bit(last) - 1
    return after & before if first < last else after | before


cdef inline bint is_betting(const Public* public) noexcept nogil:
    return BETTING <= public.decision <= OPENING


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


cdef inline int next_pending(Public* public) noexcept nogil:
    """Take the next seat that the phase has yet to serve, whether live or not."""
    public.turn = seat_after(public.pending, public.turn)
    public.pending ^= bit(public.turn)
    return public.turn


cdef inline void start_orbit(Public* public) noexcept nogil:
    public.step += 1
    public.pending = public.seated
    public.turn = public.button


cdef inline void ask(Public* public, int decision, int seat, int to_choose) noexcept nogil:
    """Put a decision that is not a bet."""
    public.decision = decision
    public.actor = seat
    public.to_choose = to_choose
    public.to_call = public.min_raise_to = public.max_raise_to = public.big_raise_to = 0
