"""A game's rules and stakes in words, worked out from its definition."""

from collections.abc import Iterator

from engine_ext.bindings.spec import MAX_CHIPS, Phase, Stakes, Variant
from engine_ext.cards.notation import CARDS, RANKS

_RANKINGS = {
    "high": "the best high hand of five cards",
    "eight_or_better": (
        "the lowest five different ranks from ace to eight, if anyone has them (straights and "
        "flushes are ignored)"
    ),
    "ace_to_five": (
        "the lowest five cards (aces are low, pairs are bad, and straights and flushes are ignored)"
    ),
    "deuce_to_seven": "the worst high hand (aces are high, and straights and flushes are bad)",
    "badugi": "the most cards that differ in both rank and suit, then the lowest (aces are low)",
}
_PHASES = {
    "deal_down": "{cards} face down to each",
    "deal_up": "{cards} face up to each",
    "board": "{cards} to the board",
    "bet": "betting",
    "draw": "a draw",
    "discard_to": "all discard down to {cards}",
    "deal_to": "all are dealt up to {cards}",
    "dice_pass": (
        "each in turn may open a betting round, then rolls a die and passes that many cards to the "
        "next player"
    ),
    "roll_over": (
        "{cards} to each, which nobody sees; each in turn turns cards up until they beat the best "
        "hand showing, and is out if they cannot; betting follows each change of lead"
    ),
    "arrange": "each sets a front of 3, a middle of 5 and a back of 5",
    "showdown": "the showdown",
}
_ROW_SCORES = (
    "There is no betting. Each pair of players compares rows as high hands. A row wins 1 point, or "
    "3 with trips in front, 2 with a full house, 4 with four of a kind and 5 with a straight flush."
)


def amount_of(count: int, thing: str) -> str:
    return f"{count} {thing}" if count == 1 else f"{count} {thing}s"


def _ranks(mask: int) -> str:
    return " or ".join(rank for number, rank in enumerate(RANKS) if mask >> number & 1)


def _phase(phase: Phase, stakes: Stakes) -> str:
    words = _PHASES[phase.kind].format(cards=amount_of(phase.cards, "card"))
    if phase.kind == "bet" and stakes.limit == "fixed":
        words += f" in steps of {stakes.least_bet(phase)}"
    return words


def _ranking(variant: Variant, name: str) -> str:
    size = variant.most_held + variant.board_size
    if name == "high" and size < 5:
        return f"the best high hand of {amount_of(size, 'card')}, with no straights or flushes"
    return _RANKINGS[name]


def _winner(variant: Variant) -> Iterator[str]:
    if variant.has("arrange"):
        yield _ROW_SCORES
    elif variant.has("roll_over"):
        yield "The last player left wins the pot."
        yield "Kickers count." if variant.kickers else "Kickers do not count."
    elif len(variant.rankings) == 1:
        yield f"The pot goes to {_ranking(variant, variant.rankings[0])}."
    else:
        first, second = (_ranking(variant, ranking) for ranking in variant.rankings)
        yield f"The pot is split between {first} and {second}."


def _special_cards(variant: Variant, stakes: Stakes) -> Iterator[str]:
    if variant.two_and_three:
        yield "A hand is exactly two of one's own cards and three of the board."
    if variant.has_own_deck:
        yield f"The deck is {' '.join(CARDS[card] for card in variant.deck)}."
    elif variant.lowest_rank:
        yield f"The deck has no rank below {RANKS[variant.lowest_rank]}."
    if variant.flush_beats_full_house:
        yield "A flush beats a full house."
    if variant.bonus:
        yield f"Each {_ranks(variant.bonus)} earns another card."
    if variant.swap:
        yield (
            f"A player who is dealt a {_ranks(variant.swap)} face up may pay {stakes.swap_fee} to "
            "change the wild rank or the fatal one."
        )


def _limit(stakes: Stakes) -> Iterator[str]:
    yield {
        "fixed": "Fixed limit.",
        "spread": f"Spread limit, with bets from {stakes.small_bet} to {stakes.max_bet}.",
        "pot": "Pot limit.",
        "no_limit": "No limit.",
    }[stakes.limit]
    if stakes.blinds:
        name = "Blinds" if len(stakes.blinds) > 1 else "Button blind"
        yield f"{name} {'/'.join(map(str, stakes.blinds))}."
    if stakes.ante:
        yield f"{'Big-blind ante' if stakes.big_blind_ante else 'Ante'} {stakes.ante}."


def _house_rules(variant: Variant, stakes: Stakes) -> Iterator[str]:
    if variant.has_bring_in:
        yield f"Bring-in {stakes.bring_in}."
    if variant.has("roll_over") and stakes.pass_penalty:
        yield f"If nobody bets in a round, all pay {stakes.pass_penalty}."
    if not stakes.check_raise:
        yield "A player who has checked may not raise in that round."
    if stakes.rake:
        cap = f", up to {stakes.rake_cap}" if stakes.rake_cap < MAX_CHIPS else ""
        yield f"The house takes {stakes.rake / 1e4:g}% of the pot{cap}."


def rules_lines(variant: Variant, stakes: Stakes) -> list[str]:
    """They are the same for every hand at these stakes."""
    betting = [*_limit(stakes), *_house_rules(variant, stakes)] if stakes.small_bet else []
    return [
        " ".join([f"Poker game: {variant.name}.", *betting]),
        f"A hand goes: {'; '.join(_phase(phase, stakes) for phase in variant.phases)}.",
        " ".join([*_winner(variant), *_special_cards(variant, stakes)]),
        "A card is a rank (2-9, T, J, Q, K, A) and a suit (c, d, h, s).",
    ]
