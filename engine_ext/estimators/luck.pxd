# The luck of the cards: at each deal, how much more a seat would win by checking the hand down
# than it could expect to before. Whatever the bots do, that averages zero.
from libc.stdint cimport int64_t, uint32_t, uint64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.cards.deck cimport Deck
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport Hand, Move
from engine_ext.ranking.equity cimport Outcomes

cdef enum:                      # How a game's luck is measured.
    NO_LUCK
    BY_SHARES                   # Flop and stud games: shares of each pot, from the equity sampler.
    BY_PLAYING_OUT              # Where cards have effects or are exchanged: the stepper itself.

cdef enum:
    LUCK_PER_BET = 1 << 16      # Luck is counted in this many parts of a small bet.


cdef struct Luck:
    int method
    uint64_t key, deal_key
    int64_t gained[MAX_SEATS]   # In this hand. It sums to zero.
    # The cards as they were before the latest deal.
    uint64_t dealt
    Hand hand
    Deck deck
    # The shares after it, which hold for as long as the same players contest the pot.
    Outcomes shares
    uint32_t sharers


cdef int luck_method(const Dealer* dealer) noexcept nogil
# After the posts, and before any card.
cdef void start_luck(Luck* luck, const Dealer* dealer, int64_t deal) noexcept nogil
# In place of `apply_move`.
cdef void move_with_luck(Luck* luck, Dealer* dealer, Move move) noexcept nogil
# After a move that dealt cards.
cdef void add_luck(Luck* luck, const Dealer* dealer, Move move) noexcept nogil


cdef inline uint64_t dealt_so_far(const Dealer* dealer) noexcept nogil:
    """It changes whenever a card is dealt, or rolled over."""
    return dealer.deck.stream.state + dealer.hand.public.exposed


cdef inline void before_move(Luck* luck, const Dealer* dealer) noexcept nogil:
    luck.dealt = dealt_so_far(dealer)
    if luck.method == BY_PLAYING_OUT:
        luck.hand, luck.deck = dealer.hand, dealer.deck


cdef inline void after_move(Luck* luck, const Dealer* dealer, Move move) noexcept nogil:
    if luck.dealt != dealt_so_far(dealer):
        add_luck(luck, dealer, move)
