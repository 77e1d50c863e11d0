# What a stand-in goes by: a byte for each fact about the actor's cards and about the betting.
# They must follow from the hand alone, so that a stand-in is the same in every playout.
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from engine_ext.bots.classes cimport hand_class
from engine_ext.bots.native cimport ONE
from engine_ext.bots.tables cimport TABLE_STREETS, Tables
from engine_ext.cards.bits cimport bit, clamp, count_bits, highest_bit, leading_zeros, lowest_bit
from engine_ext.cards.card cimport (
    ACE, MAX_SEATS, Cards, Repeats, cards_of_ranks, ranks_in, repeats_in, suit_count
)
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.opener cimport value_showing
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport RAISE, Move, Public
from engine_ext.game.view cimport View, point_view
from engine_ext.ranking.value cimport BADUGI, HIGH, hand_value

cdef enum:
    STRENGTH, PERCENTILE, MADE_HAND, MAIN_RANK, NEXT_RANK, HIGH_CARD, LOW_CARD, GAP, SUITED
    FLUSH_CARDS, STRAIGHT_DRAW, OVERCARDS, SHOWN_PAIRS, SHOWN_SUIT, SHOWN_HIGH, LOW_HAND
    HITS, ABOVE_OWN_PAIR, OWN_FLUSH_CARDS, SHOWN_STRAIGHT
    CARD_FEATURES

cdef enum:
    TIGHTNESS = CARD_FEATURES   # These two say which bot it is.
    AGGRESSION
    POT, TO_CALL, STAKE, ODDS, DEPTH, STRENGTH_AGAINST_ALL, STRENGTH_FOR_ODDS, STRENGTH_FOR_STAKE
    BETS, RAISES, OPPONENTS, POSITION, STILL_TO_ACT, AGGRESSOR
    FEATURES

cdef enum:
    STREETS = TABLE_STREETS     # Later streets share the last one's trees.
    OCTAVE = 256                # Of `log_of`.
    CACHE_BITS = 10


cdef struct Story:              # What the public part of a hand forgets.
    int raises, aggressor       # The last seat to raise, or -1.
    uint32_t have_acted         # In this hand.
    int round
    uint8_t turns[MAX_SEATS]    # That each seat has had in this round.


cdef struct Holding:            # The features of some cards.
    uint64_t hole, board
    int street
    int log_odds                # Of beating one random hand.
    uint8_t feature[CARD_FEATURES]


cdef struct Describer:
    const Tables* tables
    bint can_cache              # A holding's features follow from its cards and the street.
    int log_bet
    Holding cache[1 << CACHE_BITS]


cdef inline void start_story(Story* story) noexcept nogil:
    memset(story, 0, sizeof(Story))
    story.aggressor = -1


cdef inline int turns_had(const Story* story, const Public* public) noexcept nogil:
    return story.turns[public.actor] if story.round == public.round else 0


cdef inline void add_to_story(Story* story, const Public* public, Move move) noexcept nogil:
    """Before the move is made."""
    if story.round != public.round:
        story.round = public.round
        memset(story.turns, 0, sizeof(story.turns))
    story.turns[public.actor] += 1
    story.have_acted |= bit(public.actor)
    if move.kind == RAISE:
        story.raises += 1
        story.aggressor = public.actor


cdef inline int street_of(const Public* public) noexcept nogil:
    return min(public.street, STREETS - 1)


cdef inline int log_of(uint64_t number) noexcept nogil:
    """The logarithm to base 2, in parts of an OCTAVE and to within a few. That of 0 is 0."""
    number += number == 0
    cdef int zeros = leading_zeros(number), rest = number << zeros >> 55 & 255
    return (63 - zeros) * OCTAVE + rest + (rest * (256 - rest) * 89 >> 16)


cdef inline uint8_t as_byte(int64_t value) noexcept nogil:
    return clamp(value, 0, 255)


cdef inline void start_describer(
    Describer* describer, const Rules* rules, const Tables* tables
) noexcept nogil:
    describer.tables, describer.log_bet = tables, log_of(rules.small_bet)
    describer.can_cache = rules.is_flop_game and rules.board_size and rules.ranking.order[0] == HIGH


cdef inline int longest_suit(uint64_t key) noexcept nogil:
    return max(suit_count(key, 0), suit_count(key, 1), suit_count(key, 2), suit_count(key, 3))


cdef inline int straight_draw(uint32_t ranks) noexcept nogil:
    """2 with four ranks in a row, 1 with four of five, else 0."""
    cdef uint32_t a = ranks << 1 | ranks >> ACE
    cdef uint32_t b = a >> 1, c = a >> 2, d = a >> 3, e = a >> 4
    return 2 if a & b & c & d else (a & e & ((b & c) | (b & d) | (c & d))) != 0


cdef inline const Cards* most_worrying(const View* view) noexcept nogil:
    """The board, or in stud the best up cards of an opponent."""
    cdef const Public* public = view.public
    cdef const Cards* shown = &public.board
    cdef uint32_t rest = public.live & ~bit(view.seat), best = 0, value
    cdef int seat
    while rest and public.exposed:
        seat = lowest_bit(rest)
        rest &= rest - 1
        if public.up[seat].count and (value := value_showing(view.rules, public, seat)) > best:
            best = value
            shown = &public.up[seat]
    return shown


cdef inline void describe_fit(
    uint8_t* feature, const Cards* hole, const Cards* shown
) noexcept nogil:
    """What the seat's own cards add to those that are shown."""
    cdef Repeats own = repeats_in(hole.mask)
    cdef uint32_t ranks = ranks_in(shown.mask), pairs = own.twice | (own.once & ranks)
    cdef uint32_t a = ranks << 1 | ranks >> ACE, b = a >> 1, c = a >> 2, d = a >> 3
    cdef int suit, held, suited = 0
    for suit in range(4):
        held = suit_count(hole.key, suit)
        suited = max(suited, (held + suit_count(shown.key, suit)) * (held != 0))
    feature[<int>HITS] = count_bits(shown.mask & cards_of_ranks(own.once)) + (own.twice != 0)
    feature[<int>ABOVE_OWN_PAIR] = count_bits(ranks >> 1 >> highest_bit(pairs)) if pairs else 9
    feature[<int>OWN_FLUSH_CARDS] = suited
    feature[<int>SHOWN_STRAIGHT] = straight_draw(ranks) + ((a & (b | c) & d) | (a & b & c) != 0)


cdef inline void describe_cards(
    Holding* holding, const Tables* tables, const View* view
) noexcept nogil:
    cdef const Public* public = view.public
    cdef const Cards* hole = view.hole
    cdef const Cards* shown = most_worrying(view)
    cdef uint8_t* feature = &holding.feature[0]
    cdef int kind = hand_class(view), street = street_of(public)
    cdef int strength = clamp(tables.strength[street][kind], 1, ONE - 1)
    cdef uint32_t ranks = ranks_in(hole.mask), value = 0, low = 0
    cdef Repeats repeats = repeats_in(shown.mask)
    if public.board.count >= 3 or not view.rules.ranking.two_and_three:
        value = hand_value(&view.rules.ranking, 0, hole, &public.board, public.wild)
        if view.rules.ranking.halves == 2:
            low = hand_value(&view.rules.ranking, 1, hole, &public.board, public.wild)
    if view.rules.ranking.order[0] == BADUGI:
        value <<= 7
    holding.hole, holding.board, holding.street = hole.mask, public.board.mask, street
    holding.log_odds = log_of(strength) - log_of(ONE - strength)
    feature[<int>STRENGTH] = strength >> 8
    feature[<int>PERCENTILE] = as_byte(tables.better[kind] >> 8) if not street else 0
    feature[<int>MADE_HAND] = value >> 16 & 255
    feature[<int>MAIN_RANK] = value >> 16 & 15
    feature[<int>NEXT_RANK] = value >> 12 & 15
    feature[<int>HIGH_CARD] = highest_bit(ranks | 1)
    feature[<int>LOW_CARD] = lowest_bit(ranks | bit(ACE))
    feature[<int>GAP] = as_byte(feature[<int>HIGH_CARD] - feature[<int>LOW_CARD])
    feature[<int>SUITED] = longest_suit(hole.key)
    feature[<int>FLUSH_CARDS] = longest_suit(hole.key + public.board.key)
    feature[<int>STRAIGHT_DRAW] = straight_draw(ranks | ranks_in(public.board.mask))
    feature[<int>OVERCARDS] = count_bits(repeats.once << 1 >> (value >> 16 & 15))
    feature[<int>SHOWN_PAIRS] = shown.count - count_bits(repeats.once)
    feature[<int>SHOWN_SUIT] = longest_suit(shown.key)
    feature[<int>SHOWN_HIGH] = highest_bit(repeats.once | 1)
    feature[<int>LOW_HAND] = as_byte(low)
    describe_fit(feature, hole, shown)


cdef inline const Holding* holding_of(Describer* describer, const Dealer* dealer) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef uint64_t hole = dealer.hand.hole[public.actor].mask, board = public.board.mask
    cdef uint64_t place = (hole * 3 + board) * 0x9E3779B97F4A7C15ULL >> (64 - CACHE_BITS)
    cdef Holding* holding = &describer.cache[place * describer.can_cache]
    cdef View view
    if not describer.can_cache or not hole or (
        holding.hole != hole or holding.board != board or holding.street != street_of(public)
    ):
        point_view(&view, dealer, public.actor)
        describe_cards(holding, describer.tables, &view)
    return holding


cdef inline void describe(
    Describer* describer, const Dealer* dealer, const Story* story, uint8_t* feature
) noexcept nogil:
    """All the features of a bet, but for the two of the bot."""
    cdef const Public* public = &dealer.hand.public
    cdef const Holding* holding = holding_of(describer, dealer)
    cdef int seat = public.actor, opponents = count_bits(public.live) - 1
    cdef int position = seat - public.button - 1
    cdef int pot = log_of(public.pot), to_call = log_of(public.to_call)
    cdef int stake = log_of(public.paid[seat] + public.to_call) - describer.log_bet
    cdef int against_all = holding.log_odds - log_of(opponents)
    cdef int odds = pot - to_call if public.to_call else 0
    cdef bint owes = public.to_call != 0
    memcpy(feature, holding.feature, CARD_FEATURES)
    feature[<int>POT] = as_byte(32 + (pot - describer.log_bet) // 16)
    feature[<int>TO_CALL] = as_byte(64 + (to_call - describer.log_bet) // 16) * owes
    feature[<int>STAKE] = as_byte(64 + (stake >> 4))
    feature[<int>ODDS] = as_byte(odds >> 3) if owes else 255
    feature[<int>DEPTH] = as_byte(64 + (log_of(public.stack[seat] - public.to_call) - pot) // 16)
    feature[<int>DEPTH] *= public.max_raise_to != 0
    feature[<int>STRENGTH_AGAINST_ALL] = as_byte(128 + (against_all >> 3))
    feature[<int>STRENGTH_FOR_ODDS] = as_byte(96 + ((against_all + odds) >> 3)) if owes else 255
    feature[<int>STRENGTH_FOR_STAKE] = as_byte(128 + ((against_all + odds - stake // 4) >> 3))
    feature[<int>BETS] = as_byte(public.bets)
    feature[<int>RAISES] = as_byte(story.raises)
    feature[<int>OPPONENTS] = opponents
    feature[<int>POSITION] = position + public.seats * (position < 0)
    feature[<int>STILL_TO_ACT] = count_bits(public.waiting)
    feature[<int>AGGRESSOR] = 1 if story.aggressor < 0 else 2 * (story.aggressor == seat)
