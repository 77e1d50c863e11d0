# A game and its stakes, compiled from their definitions. Nothing here changes during a hand.
from libc.stdint cimport int64_t, uint64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.ranking.value cimport Ranking

cdef enum:
    MAX_PHASES = 32

cdef enum:                      # Kinds of phase.
    DEAL_DOWN, DEAL_BOARD, BET, SHOWDOWN

cdef enum:                      # Limit structures.
    FIXED_LIMIT, SPREAD_LIMIT, POT_LIMIT, NO_LIMIT


cdef struct Phase:
    int kind
    int cards                   # How many are dealt.
    int64_t min_bet             # In fixed limit, the size of every bet and raise.


cdef struct Rules:
    Ranking ranking
    uint64_t deck               # A mask of the cards in use.
    int hole_size, board_size   # Cards held at a showdown.
    Phase phase[MAX_PHASES]

    int limit
    int64_t small_bet           # The least bet of the first round.
    int64_t max_bet             # The top of the spread.
    int max_bets                # A round's bet and raises, together.
    int max_bets_heads_up
    bint check_raise
    bint show_all

    int64_t ante
    bint big_blind_ante         # The big blind alone pays `ante`.
    int blind_count
    int64_t blind[MAX_SEATS]    # Small blind, big blind, straddles.
