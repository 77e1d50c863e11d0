# A native bot's range: other cards that it might hold, weighed by how likely it was to have played
# so with them. The real cards are a candidate like any other, so a weighted mean over the
# candidates has the expectation that the real cards have, however few they are.
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from engine_ext.bots.native cimport Memory, Policy, Strategy, add_option
from engine_ext.cards.card cimport CARDS, Cards, clear_cards
from engine_ext.cards.deck cimport Deck, pull_cards
from engine_ext.cards.rng cimport Stream, next_word, subkey
from engine_ext.game.betting cimport as_meant
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.events cimport DEALT_DOWN, Log
from engine_ext.game.rules cimport Rules
from engine_ext.game.state cimport Move, Public
from engine_ext.game.view cimport View
from engine_ext.play.table cimport Table

cdef enum:
    MOST_CANDIDATES = 256
    MOST_PAST_BETS = 10         # A seat that has made more keeps its real cards.


cdef struct Candidate:
    Cards hole
    uint64_t luck               # Its own, in place of the seat's.
    Memory memory
    double weight
    int number                  # Among those that were tried. The real cards have 0.


cdef struct PastBet:
    Public public
    size_t entries              # Of the hand's log at the time.
    Move move


cdef struct Range:
    const Strategy* strategy    # NULL if the seat keeps its real cards.
    const void* tables
    const Deck* whole_deck
    int seat
    uint64_t key
    int bets, weighed           # The seat's bets so far, and those that the weights allow for.
    int tried, count            # Candidates that cannot have played so are dropped.
    PastBet past[MOST_PAST_BETS]
    Candidate candidate[MOST_CANDIDATES]


cdef inline bint can_be_asked(const Strategy* strategy, const Rules* rules) noexcept nogil:
    """A bot that samples its equity takes too long. In other games the cards keep changing."""
    return rules.is_flop_game and not strategy.style.samples


cdef inline void start_range(
    Range* held, const Strategy* strategy, const Table* table, int seat, uint64_t key
) noexcept nogil:
    held.strategy, held.whole_deck, held.seat, held.key = strategy, &table.fresh_deck, seat, key
    held.bets = held.weighed = held.tried = held.count = 0


cdef inline void note_bet(Range* held, const Dealer* dealer, Move move) noexcept nogil:
    """The seat is about to make this move."""
    if held.strategy == NULL:
        return
    if held.bets == MOST_PAST_BETS or (
        dealer.hand.hole[held.seat].count != dealer.rules.hole_size
    ):
        held.strategy = NULL
        return
    cdef PastBet* bet = &held.past[held.bets]
    bet.public, bet.entries, bet.move = dealer.hand.public, dealer.log.count, move
    held.bets += 1


cdef inline void show_in_log(const Log* log, int seat, const Cards* hole) noexcept nogil:
    cdef size_t index = 0
    cdef int place = 0
    while place < hole.count and index < log.count:
        if log.entry[index].kind == DEALT_DOWN and log.entry[index].seat == seat:
            log.entry[index].card = hole.card[place]
            place += 1
        index += 1


cdef inline void ask(
    const Range* held, Candidate* candidate, const Dealer* dealer, const Public* public,
    size_t entries, Policy* policy,
) noexcept nogil:
    """The bot's policy with these cards, or else the move that it makes with their luck."""
    cdef const Strategy* strategy = held.strategy
    cdef View view = View(&dealer.rules, public, &candidate.hole, held.seat, candidate.luck)
    cdef Log log = dealer.log
    cdef Policy stated
    cdef int index
    log.count, candidate.memory.log, stated.count, policy.count = entries, &log, 0, 0
    if strategy.needs_log:
        show_in_log(&log, held.seat, &candidate.hole)
    if strategy.policy == NULL:
        add_option(&stated, strategy.decide(strategy, &view, &candidate.memory), 1)
    else:
        strategy.policy(strategy, &view, &candidate.memory, &stated)
    if strategy.needs_log:
        show_in_log(&log, held.seat, &dealer.hand.hole[held.seat])
    for index in range(stated.count):
        add_option(policy, as_meant(public, stated.move[index]), stated.weight[index])


cdef inline double chance_of(const Policy* policy, Move move) noexcept nogil:
    cdef double weight = 0, total = 0
    cdef int index
    for index in range(policy.count):
        total += policy.weight[index]
        if policy.move[index].kind == move.kind and policy.move[index].amount == move.amount:
            weight = policy.weight[index]
    return weight / total


cdef inline bint is_known(const Range* held, const Candidate* candidate) noexcept nogil:
    """Without a policy, the real cards go with the real luck, and so with the real moves."""
    return candidate.number == 0 and held.strategy.policy == NULL


cdef inline bint weigh(
    const Range* held, Candidate* candidate, const Dealer* dealer, int first
) noexcept nogil:
    """Allow for the bets from `first` on. Returns whether the candidate is still possible."""
    cdef const PastBet* bet
    cdef Policy policy
    cdef int index
    if candidate.hole.mask & dealer.hand.public.board.mask:
        return False
    for index in range(held.bets if is_known(held, candidate) else first, held.bets):
        bet = &held.past[index]
        ask(held, candidate, dealer, &bet.public, bet.entries, &policy)
        candidate.weight *= chance_of(&policy, bet.move)
        if not candidate.weight:
            return False
    return True


cdef inline void deal_candidate(
    const Range* held, Candidate* candidate, const Dealer* dealer
) noexcept nogil:
    cdef Stream stream = Stream(subkey(held.key, held.tried))
    cdef uint8_t stock[CARDS]
    if held.tried:
        memcpy(stock, held.whole_deck.card, CARDS)
        clear_cards(&candidate.hole)
        pull_cards(stock, held.whole_deck.left, &stream, &candidate.hole, dealer.rules.hole_size)
    else:
        candidate.hole = dealer.hand.hole[held.seat]
    candidate.luck, candidate.weight, candidate.number = next_word(&stream), 1, held.tried
    candidate.memory = Memory(Stream(candidate.luck), 0, 0, held.tables, NULL, NULL)


cdef inline void update_range(
    Range* held, const Dealer* dealer, int wanted, int most_tries
) noexcept nogil:
    """Weigh the candidates by all that has happened, and try more until `wanted` are possible.

    The number that are tried must not depend on any weights, unless all of those are 0 or 1.
    """
    cdef int index, kept = 0
    for index in range(held.count):
        if weigh(held, &held.candidate[index], dealer, held.weighed):
            held.candidate[kept] = held.candidate[index]
            kept += 1
    held.count, held.weighed = kept, held.bets
    while held.count < wanted and held.tried < most_tries:
        deal_candidate(held, &held.candidate[held.count], dealer)
        held.count += weigh(held, &held.candidate[held.count], dealer, 0)
        held.tried += 1
