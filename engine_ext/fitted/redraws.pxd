# Scoring a decision over the ranges of up to two native bots, in place of their real cards.
# The idea is that of AIVAT's imaginary observations.
from libc.stdint cimport int64_t, uint64_t

from engine_ext.bots.native cimport Policy
from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.deck cimport fill_deck
from engine_ext.cards.rng cimport subkey
from engine_ext.fitted.features cimport Story
from engine_ext.fitted.playouts cimport Departure, Playouts, add_departure, find_departure
from engine_ext.fitted.ranges cimport (
    MOST_CANDIDATES, Candidate, Range, ask, is_known, update_range
)
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Public, seat_before

cdef enum:
    # Heads-up, a decision is scored on so many made-up hands, and on more in a larger pot.
    LEAST_HANDS = 3
    MOST_HANDS = 48
    MANY_RAISES = 5             # In one hand. Past these, each decision gets fewer again.
    # The candidates that are tried for each of those. Of a sure bot's, most are dropped at once.
    TRIES_WITH_POLICY = 6
    TRIES_IF_SURE = 30


cdef struct Redraws:
    Range held[MAX_SEATS]       # By seat.
    Dealer dealer               # The real decision, with the cards that were redrawn.


cdef struct Side:               # What one seat may hold at this decision.
    int seat, count
    const Candidate* candidate[MOST_CANDIDATES]


cdef inline double fraction_of(uint64_t word) noexcept nogil:
    return (word >> 11) / 9007199254740992.0


cdef inline int hands_for(const Dealer* dealer, const Story* story) noexcept nogil:
    """A fuller table has more decisions, so each gets fewer."""
    cdef const Public* public = &dealer.hand.public
    cdef int64_t bets = (public.pot + public.to_call) // dealer.rules.small_bet
    cdef int hands = min(LEAST_HANDS + bets // 2, <int>MOST_HANDS)
    hands = hands * MANY_RAISES // max(story.raises, <int>MANY_RAISES)
    return max((2 * hands + public.seats - 1) // public.seats, 1)


cdef inline int ranged_seats(
    const Redraws* redraws, const Dealer* dealer, int* seats
) noexcept nogil:
    """Of those with a range who are still in, the two who come first from the actor backwards."""
    cdef const Public* public = &dealer.hand.public
    cdef int seat = public.actor, count = 0
    while True:
        if redraws.held[seat].strategy != NULL and (
            dealer.hand.hole[seat].count == dealer.rules.hole_size
        ):
            seats[count] = seat
            count += 1
        seat = seat_before(public.live, seat)
        if count == 2 or seat == public.actor:
            return count


cdef inline void fill_side(
    Side* side, Range* held, const Dealer* dealer, uint64_t free, int hands
) noexcept nogil:
    """The candidates that have only `free` cards."""
    cdef int index
    if held.strategy.policy == NULL:
        update_range(held, dealer, hands, TRIES_IF_SURE * hands)
    else:
        hands = min(TRIES_WITH_POLICY * hands, <int>MOST_CANDIDATES)
        update_range(held, dealer, hands, hands)
    side.seat, side.count = held.seat, 0
    for index in range(held.count):
        side.candidate[side.count] = &held.candidate[index]
        side.count += not held.candidate[index].hole.mask & ~free


cdef inline double weight_apart(const Side* side, uint64_t taken) noexcept nogil:
    cdef double total = 0
    cdef int index
    for index in range(side.count):
        if not side.candidate[index].hole.mask & taken:
            total += side.candidate[index].weight
    return total


cdef inline const Candidate* pick_apart(
    const Side* side, uint64_t taken, double fraction
) noexcept nogil:
    cdef const Candidate* picked = NULL
    cdef double left = fraction * weight_apart(side, taken)
    cdef int index
    for index in range(side.count):
        if not side.candidate[index].hole.mask & taken:
            picked = side.candidate[index]
            left -= picked.weight
            if left < 0:
                break
    return picked


cdef inline bint add_over_ranges(
    Redraws* redraws, Playouts* playouts, const Dealer* dealer, const Story* story,
    const Policy* real, uint64_t key, double* won,
) noexcept nogil:
    """Add what each seat gains by the actor's departure. Returns False if no seat has a range."""
    cdef const Public* public = &dealer.hand.public
    cdef int seats[2]
    cdef int ranged = ranged_seats(redraws, dealer, seats), index, seat
    if not ranged:
        return False
    cdef int hands = hands_for(dealer, story)
    cdef uint64_t free = dealer.rules.deck & ~public.board.mask
    for seat in range(public.seats):
        if seat != seats[0] and seat != seats[ranged - 1]:
            free &= ~dealer.hand.hole[seat].mask
    cdef Side side[2]
    for index in range(ranged):
        fill_side(&side[index], &redraws.held[seats[index]], dealer, free, hands)

    cdef double weight[MOST_CANDIDATES]
    cdef double total = 0
    cdef const Candidate* first
    for index in range(side[0].count):
        first = side[0].candidate[index]
        weight[index] = first.weight
        if ranged == 2:
            weight[index] *= weight_apart(&side[1], first.hole.mask)
        total += weight[index]
    if not total:
        return False

    # Evenly spaced points, with one random offset, pick each candidate as often as it weighs.
    cdef Dealer* made = &redraws.dealer
    cdef double reached = fraction_of(subkey(~key, 0))
    cdef uint64_t spread = subkey(~key, 1), taken
    cdef int done = 0, times, time
    cdef Candidate asked
    cdef const Candidate* second
    cdef Policy policy
    cdef Departure departure
    made[0] = dealer[0]
    for index in range(side[0].count):
        reached += weight[index] / total * hands
        times, first = <int>reached - done, side[0].candidate[index]
        if not times:
            continue
        done += times
        policy, made.hand.hole[seats[0]] = real[0], first.hole
        if seats[0] == public.actor and not is_known(&redraws.held[seats[0]], first):
            asked = first[0]
            ask(&redraws.held[seats[0]], &asked, dealer, public, dealer.log.count, &policy)
        find_departure(playouts, made, story, &policy, &departure)
        for time in range(times * (departure.count != 0)):
            taken = first.hole.mask
            if ranged == 2:
                spread += 0x9E3779B97F4A7C15ULL
                second = pick_apart(&side[1], taken, fraction_of(spread))
                made.hand.hole[seats[1]] = second.hole
                taken |= second.hole.mask
            fill_deck(&made.deck, free & ~taken)
            add_departure(
                playouts, made, story, &departure, subkey(key, first.number << 16 | time),
                1.0 / hands, won,
            )
    return True
