"""Which cell of each breakdown a hand falls in, and what each cell is called."""
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from engine_ext.cards.bits cimport count_bits, highest_bit, several
from engine_ext.cards.card cimport Cards, suit_ranks
from engine_ext.game.betting cimport faces_bet
from engine_ext.game.state cimport FOLD, RAISE, Public, is_betting

cdef enum:
    NOBODY = -1
    LONGEST_NUMBER = 10         # In bytes.

TRACKED = {
    "three_bet": THREE_BET,
    "fold_to_three_bet": FOLD_TO_THREE_BET,
    "cbet": CBET,
    "fold_to_cbet": FOLD_TO_CBET,
}
UNCOUNTED, FIRST_OPPONENT = NOT_COUNTED, OPPONENT


def _starting_hands():
    ranks, high_first = "23456789TJQKA", range(RANKS - 1, -1, -1)
    for high in high_first:
        yield TWO_CARDS + high * RANKS + high, ranks[high] * 2
        for low in reversed(range(high)):
            yield TWO_CARDS + high * RANKS + low, f"{ranks[high]}{ranks[low]}s"
            yield TWO_CARDS + low * RANKS + high, f"{ranks[high]}{ranks[low]}o"
    yield from [(ONE_CARD + rank, ranks[rank]) for rank in high_first]
    made = [f"{rank} high" for rank in ranks] + [f"pair of {rank}" for rank in ranks]
    made += ["two pair", "trips or better"]
    suits = ["rainbow", "two of a suit", "double-suited", "three of a suit", "four of a suit"]
    for pattern in reversed(range(RANK_PATTERNS)):
        for index, words in enumerate(suits):
            yield MORE_CARDS + pattern * SUIT_PATTERNS + index, f"{made[pattern]}, {words}"
    yield NO_CARD, "no cards"


def cell_names():
    """The cells of each breakdown but the opponents, in order, with their names."""
    late = ["button", "cutoff", "hijack", "lojack"]
    late += [f"button-{seats}" for seats in range(len(late), MAX_SEATS)]
    after = [f"button+{seats}" for seats in range(1, MAX_SEATS)]
    rounds = [f"round {number}" for number in range(1, ROUNDS)] + [f"round {ROUNDS} or later"]
    pots = ["under 4", *[f"{2 << size} to {4 << size}" for size in range(1, POT_SIZES - 1)]]
    bets = ["none", "up to 1/2 pot", "up to pot", "over pot", "all in"]
    return {
        "starting_hand": dict(_starting_hands()),
        "position": dict(enumerate(late + after, BEFORE_BUTTON))
        | {SMALL_BLIND: "small blind", BIG_BLIND: "big blind"},
        "street": dict(enumerate(["preflop", "flop", "turn", "river", *rounds], FLOP_STREET))
        | {SHOWDOWN_STREET: "showdown"},
        "pot": dict(enumerate(["no pot", *pots, f"{1 << POT_SIZES} or more"], NO_POT)),
        "last_bet": dict(enumerate(bets, FACED_NONE)),
    }


cdef int pattern_cell(uint64_t mask) noexcept nogil:
    """Of three cards or more: how their ranks pair up, and how their suits do."""
    cdef uint32_t once = 0, twice = 0, thrice = 0, ranks
    cdef int suit, longest = 0, suited = 0, made
    for suit in range(4):
        ranks = suit_ranks(mask, suit)
        thrice |= twice & ranks
        twice |= once & ranks
        once |= ranks
        longest = max(longest, count_bits(ranks))
        suited += several(ranks)
    if thrice or several(twice):
        made = 2 * RANKS + (thrice != 0)
    else:
        made = RANKS + highest_bit(twice) if twice else highest_bit(once)
    return MORE_CARDS + made * SUIT_PATTERNS + (min(longest, 4) if longest > 2 else suited)


cdef inline int start_cell(const Cards* hole) noexcept nogil:
    if hole.count > 2:
        return pattern_cell(hole.mask)
    if hole.count < 2:
        return ONE_CARD + (hole.card[0] >> 2) if hole.count else NO_CARD
    cdef int high = max(hole.card[0], hole.card[1]), low = min(hole.card[0], hole.card[1])
    if (high ^ low) & 3:
        high, low = low, high
    return TWO_CARDS + (high >> 2) * RANKS + (low >> 2)


cdef inline int street_cell(const Dealer* dealer) noexcept nogil:
    """A round has hold'em's name for it if it has hold'em's board."""
    cdef int round = dealer.hand.public.round, cards = round + 2 if round else 0
    if dealer.rules.board_size == 5 and dealer.hand.public.board.count == cards:
        return FLOP_STREET + round
    return ROUND + min(round, ROUNDS - 1)


cdef inline int faced_cell(const Public* public) noexcept nogil:
    """A bet is measured as a pot-limit raise is: against the pot once the bettor has called."""
    cdef int64_t bet = public.to_call, pot = public.pot - bet
    if bet == public.stack[public.actor]:
        return FACED_ALL_IN
    return FACED_HALF_POT + (2 * bet > pot) + (bet > pot)


cdef inline int pot_cell(const Dealer* dealer) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef int64_t pot = public.dead
    cdef int seat, size, cell = POT
    if not dealer.rules.small_bet:
        return NO_POT
    for seat in range(public.seats):
        pot += public.paid[seat]
    for size in range(2, POT_SIZES + 1):
        cell += pot >> size >= dealer.rules.small_bet
    return cell


cdef inline int position_cell(const Dealer* dealer, const Setup* setup, int seat) noexcept nogil:
    cdef int seats = setup.seats, after = seat - setup.button
    cdef int big_blind = setup.last_blind - setup.button
    after += seats * (after < 0)
    big_blind += seats * (big_blind < 0)
    if not after:
        return BEFORE_BUTTON
    if dealer.rules.blind_count != 2 or dealer.rules.button_blind:
        return AFTER_BUTTON + after - 1
    if after <= big_blind:
        return BIG_BLIND if after == big_blind else SMALL_BLIND
    return BEFORE_BUTTON + seats - after


cdef inline int main_opponent(const Public* public, int seat) noexcept nogil:
    """The other seat that put most in the pot. Of equals, the first on the left."""
    cdef int step, other = seat, found = NOBODY
    for step in range(1, public.seats):
        other = other + 1 if other + 1 < public.seats else 0
        if step == 1 or public.paid[other] > public.paid[found]:
            found = other
    return found


cdef inline void add(LeakCounts* counts, int cell, int seat, int64_t chips) noexcept nogil:
    cdef Count* count = &counts.count[cell * counts.places + counts.place[seat]]
    count.hands += 1
    count.chips += chips


cdef void clear_counts(LeakCounts* counts) noexcept nogil:
    memset(counts.count, 0, counts.cells * counts.places * sizeof(Count))
    counts.has_begun = False


cdef inline void begin_hand(LeakCounts* counts, const Dealer* dealer) noexcept nogil:
    cdef int seat
    counts.has_begun, counts.has_cbet, counts.round, counts.raises = True, False, 0, 0
    counts.opener = counts.aggressor = NOBODY
    counts.street = street_cell(dealer)
    for seat in range(dealer.hand.public.seats):
        counts.start[seat] = start_cell(&dealer.hand.hole[seat])
        counts.faced[seat], counts.folded_on[seat] = FACED_NONE, 0


cdef inline void track(LeakCounts* counts, const Public* public, Move move) noexcept nogil:
    """A raise or a bet is a chance only for a seat that may make one."""
    cdef int seat = public.actor
    if counts.round == 0:
        if counts.raises == 1 and public.max_raise_to:
            add(counts, THREE_BET, seat, move.kind == RAISE)
        elif counts.raises == 2 and seat == counts.opener:
            add(counts, FOLD_TO_THREE_BET, seat, move.kind == FOLD)
        if move.kind == RAISE:
            counts.opener = counts.opener if counts.raises else seat
            counts.aggressor = seat
    elif counts.round == 1:
        if counts.raises == 0 and seat == counts.aggressor and public.max_raise_to:
            counts.has_cbet = move.kind == RAISE
            add(counts, CBET, seat, counts.has_cbet)
        elif counts.raises == 1 and counts.has_cbet:
            add(counts, FOLD_TO_CBET, seat, move.kind == FOLD)


cdef void count_move(LeakCounts* counts, const Dealer* dealer, Move move) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    if not counts.has_begun:
        begin_hand(counts, dealer)
    if not is_betting(public):
        return
    if public.round != counts.round:
        counts.round, counts.street, counts.raises = public.round, street_cell(dealer), 0
    track(counts, public, move)
    if counts.raises and faces_bet(public):
        counts.faced[public.actor] = faced_cell(public)
    if move.kind == FOLD:
        counts.folded_on[public.actor] = counts.street
    counts.raises += move.kind == RAISE


cdef void count_hand(LeakCounts* counts, const Dealer* dealer, const Setup* setup) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef uint32_t shown = public.live * several(public.live)
    cdef int seat, street, pot = pot_cell(dealer)
    cdef int64_t won
    if not counts.has_begun:
        begin_hand(counts, dealer)
    counts.has_begun = False
    if counts.cells <= OPPONENT:
        return
    for seat in range(public.seats):
        won = public.stack[seat] - setup.stack[seat]
        street = counts.folded_on[seat] or counts.street
        add(counts, counts.start[seat], seat, won)
        add(counts, position_cell(dealer, setup, seat), seat, won)
        add(counts, OPPONENT + counts.place[main_opponent(public, seat)], seat, won)
        add(counts, SHOWDOWN_STREET if shown >> seat & 1 else street, seat, won)
        add(counts, pot, seat, won)
        add(counts, counts.faced[seat], seat, won)


cdef inline uint8_t* put_number(uint8_t* byte, uint64_t number) noexcept nogil:
    while number >= 128:
        byte[0] = number & 127 | 128
        byte, number = byte + 1, number >> 7
    byte[0] = number
    return byte + 1


cdef bytes packed_counts(const LeakCounts* counts):
    cdef size_t most = <size_t>counts.cells * (1 + 2 * counts.places) * LONGEST_NUMBER
    cdef uint8_t* start = <uint8_t*>PyMem_Malloc(most)
    cdef uint8_t* byte = start
    cdef const Count* count
    cdef int cell, place, last = 0
    cdef int64_t hands, chips
    if start == NULL:
        raise MemoryError
    for cell in range(counts.cells):
        count, hands = &counts.count[cell * counts.places], 0
        for place in range(counts.places):
            hands |= count[place].hands
        if not hands:
            continue
        byte, last = put_number(byte, cell - last), cell
        for place in range(counts.places):
            byte, chips = put_number(byte, count[place].hands), count[place].chips
            if count[place].hands:
                byte = put_number(byte, <uint64_t>chips << 1 ^ <uint64_t>(chips >> 63))
    try:
        return PyBytes_FromStringAndSize(<char*>start, byte - start)
    finally:
        PyMem_Free(start)


def uncounted(hands, chips):
    """The counts of a row of which only each place's hands and chips are known."""
    cdef LeakCounts counts
    counts.places, counts.cells = len(hands), NOT_COUNTED + 1
    cells = bytearray(counts.cells * counts.places * sizeof(Count))
    counts.count = <Count*><char*>cells
    for place in range(counts.places):
        counts.count[NOT_COUNTED * counts.places + place] = Count(hands[place], chips[place])
    return packed_counts(&counts)
