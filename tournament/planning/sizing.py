"""The sizes of a run's matches, blocks and sample of hands, and the limits on its chips."""

from engine_ext.bindings.spec import MAX_CHIPS, EventRules, RingRules, Structure
from tournament.bots.spec import BotSpec
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.records.blocks import HANDS_AN_ENTRANT, Blocks, default_max_block
from tournament.worker.job import MAX_PROCESSES, Job

MATCH_LENGTH = 32
RING_MATCH_LENGTH = 200
LEARNING_MATCH_LENGTH = 1000
SAMPLE_EVENTS = 20
SAMPLE_HANDS = 2000
SAMPLE_HANDS_AN_EVENT = 5000  # With slow levels and timid bots, one event can take millions.
SAMPLE_LENGTH = 500  # Cards and actions. A sample of deep raising wars would fill the memory.
UNLIMITED = 2**62
MAX_STACK_IN_BETS = 1_000_000  # Two bots can raise each other this many times in a hand.


def hand_blocks(config: RunConfig, structure: Structure, user_bots: list[BotSpec]) -> Blocks:
    """And fill in the keys that they follow from."""
    seats = len(structure.stacks)
    if config.match_length is None:
        length = RING_MATCH_LENGTH if config.format.name == "ring" else MATCH_LENGTH
        length = LEARNING_MATCH_LENGTH if any(bot.learns for bot in user_bots) else length
        cycle = structure.game_hands * len(structure.names)  # So that all matches are alike.
        config.match_length = -(-length // cycle) * cycle
    if config.luck is None:
        config.luck = bool(user_bots)
    match_hands = config.match_length * seats
    config.max_block = config.max_block or default_max_block(match_hands, not user_bots)
    hands = -(-config.hands // seats) * seats if config.duplicate else config.hands
    return Blocks(hands, match_hands, config.max_block)


def event_blocks(config: RunConfig, rules: EventRules, all_native: bool) -> Blocks:
    if config.luck:
        raise InputError(
            f"luck cannot be taken out of format={config.format.name}: it is measured in chips, "
            "and an event pays for places. Drop it: luck=null."
        )
    config.luck, config.match_length = False, None
    match_events = rules.bots if config.duplicate else 1
    match_hands = match_events * rules.entrants * HANDS_AN_ENTRANT
    config.max_block = config.max_block or default_max_block(match_hands, all_native)
    return Blocks(config.format.events or 0, match_events, config.max_block)


def sample_size(rules: RingRules | EventRules | None) -> int:
    """How many hand numbers: of whole events, if they are small."""
    if not isinstance(rules, EventRules):
        return SAMPLE_HANDS
    events = min(SAMPLE_HANDS // (rules.entrants * HANDS_AN_ENTRANT), SAMPLE_EVENTS)
    return events * rules.hand_numbers or SAMPLE_HANDS


def check_size(job: Job) -> None:
    stacks, small_bet = job.structure.stacks, job.structure.first.stakes.small_bet
    key, deepest, chips = "stack", max(stacks), sum(stacks)
    if isinstance(job.rules, RingRules):
        if job.rules.max_buy_in > deepest:
            key, deepest = "format.max_buy_in", job.rules.max_buy_in
        chips = deepest * len(stacks)
        if chips * job.dealing.match_length > MAX_CHIPS:
            raise InputError(
                f"buy-ins of {deepest:,} could put over {MAX_CHIPS:,} chips on the table. Lower "
                f"match_length, or divide {key} and the stakes by a common factor."
            )
    if job.processes > MAX_PROCESSES:
        raise InputError(
            f"each entrant that is a program takes a process, and an event may have "
            f"{MAX_PROCESSES}. Lower format.entrants."
        )
    if deepest > MAX_STACK_IN_BETS * small_bet:
        raise InputError(
            f"{key} may be {MAX_STACK_IN_BETS:,} minimum bets at most, and {deepest:,} is more. "
            "Lower it, or raise the blinds."
        )
    if chips * job.length >= 2**63:
        raise InputError(
            f"{job.length:,} hands with stacks of {deepest:,} could overflow a 64-bit count of "
            "chips. Lower hands, or divide stack and the stakes by a common factor."
        )
