"""The luck of the cards, which `luck=true` takes out.

At each deal it is how much more a seat would win by checking the hand down than it could expect to
before. Only what is known before a deal shapes its measure, so it averages zero.
"""
from libc.stdint cimport int64_t, uint32_t, uint64_t

from engine_ext.cards.bits cimport bit, clamp, count_bits, lowest_bit, several
from engine_ext.cards.card cimport MAX_SEATS, clear_cards
from engine_ext.cards.deck cimport Deck
from engine_ext.cards.rng cimport subkey
from engine_ext.estimators.estimator cimport LUCK_PER_BET, Estimate, Estimator, handle_of
from engine_ext.estimators.playout cimport NO_MOVE, play_out
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.pots cimport chips_between
from engine_ext.game.rules cimport ARRANGE, DEAL_DOWN_SINGLY, DEAL_UP, SHOWDOWN, Rules
from engine_ext.game.state cimport PROTECT, Hand, Move, Public
from engine_ext.ranking.equity cimport WHOLE_POT, Contest
from engine_ext.ranking.shared_samples cimport SharedSamples, sample_shares

cdef enum:                      # How a game's luck is measured.
    NO_LUCK
    BY_SHARES                   # Flop and stud games: shares of each pot, from the equity sampler.
    BY_PLAYING_OUT              # Where cards have effects or are exchanged: the stepper itself.

cdef enum:
    FEWEST_SAMPLES = 4
    MOST_SAMPLES = 128
    MOST_PLAYOUTS = 16
    FINE = 1 << 22              # Parts of a share.

cdef int64_t MOST_STAKE = 1LL << 40  # Times FINE, it fits 64 bits. Only a ring game can pass it.


cdef struct Shares:             # Of the pot, summed over `count` samples.
    int64_t count
    int64_t share[MAX_SEATS]


cdef struct Luck:               # This estimator's state at one table.
    int method
    uint64_t deal_key
    SharedSamples* shared
    int64_t* gained             # The estimate's. It sums to zero.
    # The cards as they were before the latest deal.
    uint64_t dealt
    Hand hand
    Deck deck
    # The shares after it, which hold for as long as the same players contest the pot.
    Shares shares
    uint32_t sharers


cdef int luck_method(const Dealer* dealer) noexcept nogil:
    cdef const Rules* rules = &dealer.rules
    cdef int index = 0, kind
    while (kind := rules.phase[index].kind) != SHOWDOWN:
        if kind == ARRANGE:     # No chips are in, and duplicate seating cancels its one deal.
            return NO_LUCK
        if kind > DEAL_UP and kind != DEAL_DOWN_SINGLY:
            return BY_PLAYING_OUT
        index += 1
    if rules.fatal_ranks or rules.bonus_ranks or rules.swap_ranks:
        return BY_PLAYING_OUT
    return BY_SHARES


cdef inline int64_t samples_for(const Dealer* dealer, int64_t chips, int most) noexcept nogil:
    """A sample's error counts for more in a larger pot."""
    return clamp(chips // dealer.rules.small_bet, FEWEST_SAMPLES, most)


cdef void set_contest(
    Contest* contest, const Dealer* dealer, const Hand* known, uint32_t players
) noexcept nogil:
    """Set up a contest from the `known` cards to the showdown that the dealer is heading for."""
    cdef const Public* public = &dealer.hand.public
    cdef int to_come = dealer.rules.phase[public.phase].cards_to_come, seat, index
    cdef int stock = dealer.deck.left + count_bits(dealer.deck.spare)
    cdef bint runs_short = stock < to_come * count_bits(public.live)
    contest.players = 0
    contest.board = known.public.board
    contest.board_size = max(dealer.rules.board_size, public.board.count) + runs_short
    contest.wild = public.wild
    contest.unseen = dealer.rules.deck & ~contest.board.mask
    for seat in range(public.seats):
        contest.unseen &= ~known.hole[seat].mask
        if players & bit(seat):
            index = contest.players
            contest.hole[index] = known.hole[seat]
            contest.hole_size[index] = public.held[seat] + to_come - runs_short
            contest.draws[index] = 0
            contest.players += 1


cdef void find_shares(
    Luck* luck, const Dealer* dealer, const Hand* known, uint32_t players, int64_t samples
) noexcept nogil:
    cdef Contest contest
    cdef int index
    set_contest(&contest, dealer, known, players)
    if contest.unseen == dealer.rules.deck:
        luck.shares.count = contest.players
        for index in range(contest.players):
            luck.shares.share[index] = WHOLE_POT
        return
    if contest.board.count == contest.board_size and contest.hole[0].count == contest.hole_size[0]:
        samples = 1
    # Keyed on the cards, so that the samples' errors cancel between the seatings of a deal.
    cdef uint64_t key = subkey(luck.deal_key, contest.unseen)
    luck.shares.count = samples
    sample_shares(luck.shared, &dealer.rules.ranking, &contest, key, samples, luck.shares.share)


cdef void credit(
    Luck* luck, uint32_t players, const int64_t* parts, int64_t times, int64_t over
) noexcept nogil:
    """Give each player their part, scaled. The last takes what rounding leaves, to keep the sum."""
    cdef int64_t amount, given = 0
    cdef int index = 0
    while several(players):
        amount = parts[index] * times // over
        luck.gained[lowest_bit(players)] += amount
        given += amount
        players &= players - 1
        index += 1
    luck.gained[lowest_bit(players)] -= given


cdef inline int64_t share_of(const Shares* shares, int index) noexcept nogil:
    return shares.share[index] * FINE // (WHOLE_POT * shares.count)


cdef void add_pot_luck(
    Luck* luck, const Dealer* dealer, uint32_t players, int64_t chips
) noexcept nogil:
    cdef int64_t samples = samples_for(dealer, chips, MOST_SAMPLES)
    cdef int64_t stake = min(chips * LUCK_PER_BET // dealer.rules.small_bet, MOST_STAKE)
    cdef int64_t change[MAX_SEATS]
    cdef int index
    if luck.sharers != players or 2 * luck.shares.count < samples:
        find_shares(luck, dealer, &luck.hand, players, samples)
    cdef Shares before = luck.shares
    find_shares(luck, dealer, &dealer.hand, players, samples)
    for index in range(count_bits(players)):
        change[index] = share_of(&luck.shares, index) - share_of(&before, index)
    credit(luck, players, change, stake, FINE)


cdef void add_share_luck(Luck* luck, const Dealer* dealer) noexcept nogil:
    """Pot by pot. A player who is all in caps one; any other will call, or fold later."""
    cdef const Public* public = &dealer.hand.public
    cdef uint32_t players = public.live, capped, rest
    cdef int64_t below = 0, level, dead = public.dead
    cdef int seat, pots = 0
    while several(players):
        level, capped = 1LL << 62, players
        rest = players & ~public.active
        while rest:
            seat = lowest_bit(rest)
            rest &= rest - 1
            if public.paid[seat] <= level:
                capped = bit(seat) | capped * (public.paid[seat] == level)
                level = public.paid[seat]
        luck.sharers *= pots == 0
        add_pot_luck(luck, dealer, players, dead + chips_between(public, below, level))
        players &= ~capped
        below, dead, pots = level, 0, pots + 1
    luck.sharers = public.live * (pots == 1)
    luck.hand.public.board = public.board
    for seat in range(public.seats):
        luck.hand.hole[seat] = dealer.hand.hole[seat]


cdef void add_played_luck(Luck* luck, const Dealer* dealer, Move move) noexcept nogil:
    """The move is made again with other cards, and both tables are checked down."""
    cdef const Public* public = &dealer.hand.public
    cdef int64_t samples = samples_for(dealer, luck.hand.public.pot, MOST_PLAYOUTS)
    cdef int64_t before[MAX_SEATS]
    cdef int64_t change[MAX_SEATS]
    cdef int seat
    if move.kind == PROTECT:
        return
    play_out(dealer, &luck.hand, &luck.deck, move, luck.deal_key, samples, before)
    play_out(dealer, &dealer.hand, &dealer.deck, Move(NO_MOVE, 0), luck.deal_key, samples, change)
    for seat in range(public.seats):
        change[seat] = (change[seat] - before[seat]) * 256 // dealer.rules.small_bet
    credit(luck, bit(public.seats) - 1, change, LUCK_PER_BET // 256, samples)


cdef inline uint64_t dealt_so_far(const Dealer* dealer) noexcept nogil:
    """A number that changes whenever a card is dealt, or rolled over."""
    return dealer.deck.stream.state + dealer.hand.public.exposed


cdef inline void remember_cards(Luck* luck, const Dealer* dealer) noexcept nogil:
    luck.dealt = dealt_so_far(dealer)
    if luck.method == BY_PLAYING_OUT:
        luck.hand, luck.deck = dealer.hand, dealer.deck


cdef bint start_game(Estimate* estimate, const Dealer* dealer) noexcept nogil:
    cdef Luck* luck = <Luck*>estimate.state
    luck.method = luck_method(dealer)
    return luck.method != NO_LUCK


cdef void start_hand(Estimate* estimate, const Dealer* dealer) noexcept nogil:
    cdef Luck* luck = <Luck*>estimate.state
    cdef int seat
    luck.deal_key, luck.gained, luck.sharers = estimate.key, &estimate.gained[0], 0
    luck.shared = estimate.shared
    remember_cards(luck, dealer)
    clear_cards(&luck.hand.public.board)
    for seat in range(dealer.hand.public.seats):
        clear_cards(&luck.hand.hole[seat])


cdef void before_move(Estimate* estimate, const Dealer* dealer, Move _move) noexcept nogil:
    remember_cards(<Luck*>estimate.state, dealer)


cdef void after_move(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil:
    cdef Luck* luck = <Luck*>estimate.state
    if luck.dealt == dealt_so_far(dealer):
        return
    if luck.method == BY_SHARES:
        add_share_luck(luck, dealer)
    else:
        add_played_luck(luck, dealer, move)


ESTIMATOR = handle_of(
    Estimator(
        column="luck",
        revision=1,
        state_size=sizeof(Luck),
        start_game=start_game,
        start_hand=start_hand,
        before_move=before_move,
        after_move=after_move,
    )
)
