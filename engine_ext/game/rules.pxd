# A game and its stakes, compiled from their definitions. Nothing here changes during a hand.
from libc.stdint cimport int64_t, uint32_t, uint64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.ranking.value cimport Ranking

cdef enum:
    MAX_PHASES = 32

cdef enum:                      # Kinds of phase.
    DEAL_DOWN, DEAL_BOARD, BET, SHOWDOWN
    DEAL_UP, DRAW, DISCARD_TO, DEAL_TO, DICE_PASS, ROLL_OVER, ARRANGE
    DEAL_DOWN_SINGLY            # Where a card may have an effect, or the stock may run short.

cdef enum:                      # Who opens a round.
    BY_POSITION, BY_BRING_IN, BY_SHOWING

cdef enum:                      # Limit structures.
    FIXED_LIMIT, SPREAD_LIMIT, POT_LIMIT, NO_LIMIT


cdef struct Phase:
    int kind
    int cards                   # How many are dealt.
    int64_t min_bet             # In fixed limit, the size of every bet and raise.
    int64_t open_pair_bet       # The other size that a pair showing allows, or 0.
    int opener
    int street                  # How many phases with betting came before.
    int cards_to_come           # To each seat, from this phase on.
    int draws_to_come


cdef struct Rules:
    Ranking ranking
    uint64_t deck               # A mask of the cards in use.
    int hole_size, board_size   # Cards dealt, before any extra card or draw.
    bint is_flop_game           # Only hole cards and a board: no phase but the first four kinds.
    bint passes_cards
    bint reshuffles             # The muck, if the stock runs out.
    Phase phase[MAX_PHASES]

    # Masks of ranks. The first two are the roles as a hand starts.
    uint32_t wild_ranks
    uint32_t fatal_ranks        # Wild if dealt down; dealt up, the holder is out.
    uint32_t bonus_ranks        # Earn another card.
    uint32_t swap_ranks         # Dealt up, let the holder move a role.
    bint bonus_down
    bint bring_in_high
    bint opener_by_suit
    bint odd_chips_by_suit
    bint kickers                # In rolling over.
    bint specials_always        # In Chinese poker.
    bint waits_for_shows        # In a recorded hand, where a player may muck a winner.

    # The stakes, to the end of the struct.
    int limit
    int64_t small_bet           # The least bet of the first round.
    int64_t max_bet             # The top of the spread.
    int max_bets                # A round's bet and raises, together.
    int max_bets_heads_up
    bint check_raise
    bint show_all
    bint is_acpc                # A short all-in reopens the betting, and a round has 64 actions.

    int64_t ante
    bint big_blind_ante         # The big blind alone pays `ante`.
    bint button_blind           # The one blind is the button's.
    int64_t bring_in, swap_fee, pass_penalty
    int blind_count
    int64_t blind[MAX_SEATS]    # Small blind, big blind, straddles.

    int64_t rake, rake_cap      # In millionths of the pot, and in chips.
    bint no_flop_no_drop
