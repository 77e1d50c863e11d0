"""Describes a decision in any heads-up game. Saved responses depend on every number here."""
from libc.stdint cimport int64_t

from engine_ext.bots.classes cimport FAMILY_SIZE, hand_class
from engine_ext.bots.native cimport ONE
from engine_ext.bots.tables cimport TABLE_STREETS
from engine_ext.cards.bits cimport highest_bit
from engine_ext.cards.card cimport repeats_in, suit_count
from engine_ext.cards.rng cimport subkey
from engine_ext.game.outlook cimport sampled_share
from engine_ext.game.state cimport Public
from engine_ext.ranking.equity cimport WHOLE_POT
from engine_ext.solve.learned.slots cimport KINDS_ONLY, rough_size, round_of, size_faced

# Where each strength ends, in thousandths of the pot against a random hand. Large pots are
# played by the best hands, so the steps are finest there.
cdef int STRENGTHS[23]
STRENGTHS[:] = [
    100, 180, 250, 310, 360, 400, 440, 480, 520, 560, 600, 640,
    680, 720, 760, 800, 840, 875, 910, 935, 955, 975, 990,
]

cdef enum:
    CLASS_SAMPLES = 48          # The mean share of a hand's class tells about as much as these.
    STRONG = 780


cdef int64_t thousandths(const View* view, int64_t of_class, uint64_t key) noexcept nogil:
    """The samples follow from `key`, so the same cards always get the same share."""
    cdef View seeded = view[0]
    cdef bint is_slow = view.rules.phase[0].draws_to_come or view.public.wild
    cdef int64_t samples = 24 if is_slow else 64, sampled, share
    if view.rules.board_size and not view.public.board.count:
        return of_class         # Such hands run too close together to sample.
    seeded.luck = key
    sampled = 1000 * sampled_share(&seeded, samples, NULL) // WHOLE_POT
    share = (sampled + CLASS_SAMPLES * of_class) // (samples + CLASS_SAMPLES)
    if share < STRONG:
        return share
    seeded.luck = ~key
    sampled += 1000 * sampled_share(&seeded, 3 * samples, NULL) // WHOLE_POT
    return sampled // (4 * samples)


cdef int threat_of(const Public* public) noexcept nogil:
    cdef int suited = 0, suit
    for suit in range(4):
        suited = max(suited, suit_count(public.board.key, suit))
    return 2 * min(max(suited - 2, 0), 2) + (repeats_in(public.board.mask).twice != 0)


cdef const Holding* holding_of(
    const View* view, const Tables* tables, Holdings* holdings
) noexcept nogil:
    cdef const Public* public = view.public
    cdef int other = 1 - view.seat, step
    cdef uint64_t key = subkey(subkey(view.hole.mask, public.board.mask), public.exposed)
    cdef int64_t share
    key = subkey(subkey(key, public.up[other].mask), public.wild)
    key = subkey(key, public.phase << 16 | public.held[other] << 8 | public.drawn[other])
    cdef Holding* holding = &holdings.known[key % KNOWN_HOLDINGS]
    if holding.key == key:
        return holding
    holding.key, holding.kind, holding.strength = key, hand_class(view), 0
    holding.shape = 8 * min(holding.kind // FAMILY_SIZE, 4) + threat_of(public)
    share = tables.strength[min(public.street, TABLE_STREETS - 1)][holding.kind]
    share = thousandths(view, 1000 * share // ONE, key)
    for step in range(23):
        holding.strength += share >= STRENGTHS[step]
    return holding


cdef void find_keys(
    Keys* keys, const View* view, uint32_t story, const Tables* tables, Holdings* holdings
) noexcept nogil:
    cdef const Public* public = view.public
    cdef const Holding* holding = holding_of(view, tables, holdings)
    cdef int round = round_of(public), size = size_faced(public), other = 1 - view.seat, level
    # The seat's stake if it calls, in quarters of a small bet. It has a step for each doubling.
    cdef uint64_t stake = 4 * (public.paid[view.seat] + public.to_call) // view.rules.small_bet | 2
    cdef uint64_t step = highest_bit(stake), half_step = stake >> (step - 1) & 1
    cdef uint64_t is_closed = public.max_raise_to == 0, is_second = public.acted >> other & 1
    cdef uint64_t is_button = view.seat == public.button and not view.rules.bring_in
    cdef uint64_t recent = (<uint64_t>story << 4 >> 4 * round) & 0x33
    cdef uint64_t strength = holding.strength, drawn = public.drawn[other]
    cdef uint64_t kind = holding.kind if round == 0 else 0

    # Each level adds to what the one before it knows.
    cdef uint64_t[LEVELS] added = [
        (round == 0) | is_closed << 1 | rough_size(size) << 2 | strength // 4 << 4,
        round | min(public.bets, 3) << 4 | step // 2 << 8 | strength // 2 << 16,
        size | is_button << 4 | is_second << 5 | public.decision << 8 | step << 16,
        strength | drawn << 8 | recent << 16,
        story & KINDS_ONLY | half_step << 32 | <uint64_t>(holding.shape >> 3) << 33 | kind << 40,
        story | <uint64_t>holding.shape << 32,
    ]
    cdef uint64_t key = 1
    for level in range(LEVELS):
        keys.at[level] = key = subkey(key, added[level]) | 1
