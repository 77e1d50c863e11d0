"""Compiles a game's data into the flat `Rules` that the engine reads."""
from libc.limits cimport INT_MAX

from engine_ext.cards.card cimport ALL_RANKS, cards_of_ranks

from engine_ext.bindings import spec


cdef int compile_variant(Rules* rules, variant) except -1:
    if len(variant.phases) > spec.MAX_PHASES or len(variant.rankings) > 2:
        raise ValueError(f"{variant.name} is larger than the engine allows")
    rules.deck = cards_of_ranks(ALL_RANKS)
    rules.ranking.halves = len(variant.rankings)
    for half, order in enumerate(variant.rankings):
        rules.ranking.order[half] = spec.RANKINGS.index(order)
    rules.ranking.two_and_three = variant.two_and_three
    rules.hole_size = variant.cards_dealt("deal_down")
    rules.board_size = variant.cards_dealt("board")
    for index, phase in enumerate(variant.phases):
        rules.phase[index].kind = spec.PHASES.index(phase.kind)
        rules.phase[index].cards = phase.cards
    return 0


cdef int compile_stakes(Rules* rules, stakes, phases) except -1:
    if len(stakes.blinds) > spec.MAX_SEATS:
        raise ValueError("there are more blinds than seats")
    rules.limit = spec.LIMITS.index(stakes.limit)
    rules.small_bet = stakes.small_bet
    rules.max_bet = stakes.max_bet
    for index, phase in enumerate(phases):
        rules.phase[index].min_bet = stakes.big_bet if phase.big else stakes.small_bet
    rules.max_bets = INT_MAX if stakes.max_raises is None else 1 + stakes.max_raises
    rules.max_bets_heads_up = rules.max_bets if stakes.heads_up_cap else INT_MAX
    rules.check_raise = stakes.check_raise
    rules.show_all = stakes.show_all
    rules.ante = stakes.ante
    rules.big_blind_ante = stakes.big_blind_ante
    rules.blind_count = len(stakes.blinds)
    for index, blind in enumerate(stakes.blinds):
        rules.blind[index] = blind
    return 0


cdef class Game:
    def __cinit__(self, variant, stakes):
        compile_variant(&self.rules, variant)
        compile_stakes(&self.rules, stakes, variant.phases)
        self.variant = variant
        self.stakes = stakes

    def __reduce__(self):
        return Game, (self.variant, self.stakes)
