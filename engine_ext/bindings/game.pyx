"""Compiles a game's data into the flat `Rules` that the engine reads."""
from libc.limits cimport INT_MAX

from engine_ext.cards.card cimport CARD_MASK
from engine_ext.game.rules cimport (
    BY_BRING_IN, BY_POSITION, BY_SHOWING, DEAL_DOWN, DEAL_DOWN_SINGLY, SHOWDOWN, Phase
)
from engine_ext.ranking.value cimport Ranking

from engine_ext.bindings import spec


cdef int compile_ranking(Ranking* ranking, variant) except -1:
    ranking.halves = len(variant.rankings)
    ranking.two_and_three = variant.two_and_three
    ranking.lowest_rank = variant.lowest_rank
    ranking.flush_beats_full_house = variant.flush_beats_full_house
    unusual = variant.two_and_three or variant.lowest_rank or variant.flush_beats_full_house
    for half, order in enumerate(variant.rankings):
        ranking.order[half] = spec.RANKINGS.index(order)
        ranking.by_table[half] = order == "high" and not unusual
    return 0


cdef int compile_phases(Rules* rules, variant) except -1:
    cdef Phase* compiled
    has_roles = variant.wild or variant.fatal or variant.bonus or variant.swap
    rules.is_flop_game = not has_roles
    for index, phase in enumerate(variant.phases):
        before, rest = variant.phases[:index], variant.phases[index:]
        cards_are_up = any([each.kind == "deal_up" for each in before])
        compiled = &rules.phase[index]
        compiled.kind = spec.PHASES.index(phase.kind)
        if compiled.kind == DEAL_DOWN and (variant.bonus or cards_are_up):
            compiled.kind = DEAL_DOWN_SINGLY
        rules.is_flop_game &= compiled.kind <= SHOWDOWN
        compiled.cards = phase.cards
        compiled.opener = BY_POSITION
        if cards_are_up:
            compiled.opener = BY_BRING_IN if phase.bring_in else BY_SHOWING
        compiled.street = sum([each.kind in spec.BETTING_PHASES for each in before])
        compiled.draws_to_come = sum([each.kind == "draw" for each in rest])
        compiled.cards_to_come = sum(
            [each.cards for each in rest if each.kind in ("deal_down", "deal_up")]
        )
    return 0


cdef int compile_variant(Rules* rules, variant) except -1:
    if len(variant.phases) > spec.MAX_PHASES or len(variant.rankings) > 2:
        raise ValueError(f"{variant.name} is larger than the engine allows")
    compile_ranking(&rules.ranking, variant)
    compile_phases(rules, variant)
    rules.deck = 0
    for card in variant.deck:
        rules.deck |= CARD_MASK[card]
    rules.hole_size = variant.hole_size
    rules.board_size = variant.board_size
    rules.passes_cards = variant.has("dice_pass")
    rules.reshuffles = variant.has("draw", "deal_to")
    rules.wild_ranks = variant.wild
    rules.fatal_ranks = variant.fatal
    rules.bonus_ranks = variant.bonus
    rules.swap_ranks = variant.swap
    rules.bonus_down = variant.bonus_down
    rules.bring_in_high = variant.bring_in_high
    rules.opener_by_suit = variant.opener_by_suit
    rules.odd_chips_by_suit = variant.odd_chips_by_suit
    rules.kickers = variant.kickers
    rules.specials_always = variant.specials_always
    return 0


cdef int compile_stakes(Rules* rules, stakes, phases) except -1:
    if len(stakes.blinds) > spec.MAX_SEATS:
        raise ValueError("there are more blinds than seats")
    rules.limit = spec.LIMITS.index(stakes.limit)
    rules.small_bet = stakes.small_bet
    rules.max_bet = stakes.max_bet
    for index, phase in enumerate(phases):
        rules.phase[index].min_bet = stakes.least_bet(phase)
        if phase.open_pair and stakes.big_bet > stakes.small_bet:
            rules.phase[index].open_pair_bet = stakes.big_bet
    rules.max_bets = INT_MAX if stakes.max_raises is None else 1 + stakes.max_raises
    rules.max_bets_heads_up = rules.max_bets if stakes.heads_up_cap else INT_MAX
    rules.check_raise = stakes.check_raise
    rules.show_all = stakes.show_all
    rules.is_acpc = stakes.is_acpc
    rules.ante = stakes.ante
    rules.big_blind_ante = stakes.big_blind_ante
    rules.bring_in = stakes.bring_in
    rules.swap_fee = stakes.swap_fee
    rules.pass_penalty = stakes.pass_penalty
    rules.rake, rules.rake_cap = stakes.rake, stakes.rake_cap
    rules.no_flop_no_drop = stakes.no_flop_no_drop
    rules.blind_count = len(stakes.blinds)
    rules.button_blind = len(stakes.blinds) == 1
    for index, blind in enumerate(stakes.blinds):
        rules.blind[index] = blind
    return 0


cdef class Game:
    """A variant at given stakes, compiled into the rules that the engine plays by."""

    def __cinit__(self, variant, stakes):
        compile_variant(&self.rules, variant)
        compile_stakes(&self.rules, stakes, variant.phases)
        self.variant = variant
        self.stakes = stakes

    def __reduce__(self):
        return Game, (self.variant, self.stakes)
