"""From a config to a job. Whatever can be wrong with the input is found here, before any work."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine_ext.bindings.spec import MAX_CHIPS, Dealing, EventRules, RingRules, Structure
from engine_ext.bots.builtin import REVISIONS
from engine_ext.play.luck import REVISION as LUCK_REVISION
from engine_ext.ranking import equity
from tournament.bots.guest import GuestBot
from tournament.config.house import event_rules, ring_rules
from tournament.config.layers import merge
from tournament.config.roster import Entrant, roster
from tournament.config.schema import RunConfig
from tournament.config.structure import set_structure
from tournament.errors import InputError
from tournament.execute.admission import admit
from tournament.execute.contest import line_up, terms_of
from tournament.execute.job import MAX_PROCESSES, Job
from tournament.execute.tryouts import Tryouts
from tournament.formats.blocks import HANDS_AN_ENTRANT, Blocks, default_max_block
from tournament.keys import fresh_seed, stream_key
from tournament.store.manifest import read_manifest

MATCH_LENGTH = 32
RING_MATCH_LENGTH = 200
LEARNING_MATCH_LENGTH = 1000
SAMPLE_EVENTS = 20
SAMPLE_HANDS = 2000
SAMPLE_LENGTH = 500  # Cards and actions. A sample of deep raising wars would fill the memory.
UNLIMITED = 2**62
MAX_STACK_IN_BETS = 1_000_000  # Two bots can raise each other this many times in a hand.


@dataclass(frozen=True)
class Plan:
    config: RunConfig  # With every default filled in.
    job: Job
    guest_entries: dict[tuple[str, str], GuestBot]  # One of each, by its key and name there.
    revised: list[str]  # What has changed since the config was saved.
    unused: list[str]  # Keys that were given, and that events have no use for.

    @property
    def warnings(self) -> list[str]:
        changes = f"results will differ from the saved run's: {'; '.join(self.revised)}."
        bots = self.guest_entries.values()
        return [
            *[changes] * bool(self.revised),
            *(f"{key} is not used: format.events sets this run's length." for key in self.unused),
            *(f"{name} is skipped: {why}" for name, why in self.job.terms.skipped.items()),
            *(doubt for bot in bots for doubt in bot.doubts),
        ]


def make_plan(file: Path | None, overrides: Mapping[str, Any], seed: int | None = None) -> Plan:
    """`seed` is for a config that has none. Raises InputError."""
    config, definition = merge(file, overrides)
    follows_bots = config.acpc_rules is None
    config.acpc_rules = _speaks_acpc(config) if follows_bots else config.acpc_rules
    structure = set_structure(config, definition)
    with Tryouts(config, structure) as tryouts:
        bots, skipped = admit(config, tryouts, file)
    if follows_bots and config.acpc_rules != _speaks_acpc(config):  # Those bots were skipped.
        config.acpc_rules = None
        structure = set_structure(config, definition)
    entrants = roster(config)
    guests = [bot for bot in bots.values() if isinstance(bot, GuestBot)]

    if config.seed is None:
        config.seed = fresh_seed() if seed is None else seed
    rules: RingRules | EventRules | None
    unused = [key for key in ("hands", "match_length") if getattr(config, key)]
    if config.format.has_events:
        rules = event_rules(config, structure, len(bots))
        blocks = _event_blocks(config, rules, not guests)
    else:
        rules = ring_rules(config, structure) if config.format.name == "ring" else None
        blocks, unused = _hand_blocks(config, structure, guests), []
    filled = {key: getattr(config, key) for key in config.defaulted or {}}
    config.defaulted = {key: value for key, value in filled.items() if value is not None}
    streams = "deck", "bots", "order", "luck", "lineups"
    deck, chance, order, luck, draw = (stream_key(config.seed, name) for name in streams)
    lineups = line_up(config, entrants, draw)
    job = Job(
        structure=structure,
        dealing=Dealing(
            keys=(deck, chance, order, luck),
            match_length=config.match_length or 1,
            duplicate=config.duplicate,
            measures_luck=bool(config.luck),
            bank=config.clock.bank,
            protects=config.on_timeout == "all_in_protection",
        ),
        rules=rules,
        bots=bots,
        format=lineups,
        terms=terms_of(config, entrants, lineups, blocks, structure, rules),
        blocks=blocks,
        recorded=range({"none": 0, "sample": _sample(rules), "all": UNLIMITED}[config.record]),
        longest_recorded=SAMPLE_LENGTH if config.record == "sample" else UNLIMITED,
        clock=config.clock,
        disqualify=config.disqualify,
        stops_at_fault=config.on_fault == "raise",
        max_log=config.max_log,
        batch_size=config.batch_size,
    )
    job.terms.skipped = skipped
    _check_size(job)
    entries = {
        (e.key, e.family): bot for e in entrants if isinstance(bot := bots[e.name], GuestBot)
    }
    return Plan(config, job, entries, _update_revisions(config, entrants), unused)


def _speaks_acpc(config: RunConfig) -> bool | None:
    entries = (entrant.entry for entrant in roster(config))
    return any(entry.get("protocol") == "acpc" for entry in entries) or None


def _hand_blocks(config: RunConfig, structure: Structure, guests: list[GuestBot]) -> Blocks:
    """And fill in the keys that they follow from."""
    seats = len(structure.stacks)
    if config.match_length is None:
        length = RING_MATCH_LENGTH if config.format.name == "ring" else MATCH_LENGTH
        length = LEARNING_MATCH_LENGTH if any(bot.learns for bot in guests) else length
        cycle = structure.game_hands * len(structure.names)  # So that all matches are alike.
        config.match_length = -(-length // cycle) * cycle
    if config.luck is None:
        config.luck = bool(guests)
    match_hands = config.match_length * seats
    config.max_block = config.max_block or default_max_block(match_hands, not guests)
    hands = -(-config.hands // seats) * seats if config.duplicate else config.hands
    return Blocks(hands, match_hands, config.max_block)


def _event_blocks(config: RunConfig, rules: EventRules, all_native: bool) -> Blocks:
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


def _sample(rules: RingRules | EventRules | None) -> int:
    """How many hand numbers: of whole events, if they are small."""
    if not isinstance(rules, EventRules):
        return SAMPLE_HANDS
    events = min(SAMPLE_HANDS // (rules.entrants * HANDS_AN_ENTRANT), SAMPLE_EVENTS)
    return events * rules.hand_numbers or SAMPLE_HANDS


def saved_plan(folder: Path, overrides: Mapping[str, Any]) -> Plan:
    """Raises InputError if this release would not play the run as it was played."""
    plan = make_plan(folder / "config.yaml", {**overrides, "on_bad_entry": "refuse"})
    if plan.revised:
        version = read_manifest(folder).versions.get("poker-tournament")
        raise InputError(
            f"this release cannot repeat {folder}: {'; '.join(plan.revised)}. "
            f"Use poker-tournament {version}."
        )
    return plan


def _check_size(job: Job) -> None:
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
    if chips * job.hands >= 2**63:
        raise InputError(
            f"{job.hands:,} hands with stacks of {deepest:,} could overflow a 64-bit count of "
            "chips. Lower hands, or divide stack and the stakes by a common factor."
        )


def _update_revisions(config: RunConfig, entrants: list[Entrant]) -> list[str]:
    kinds = sorted({entrant.entry.get("builtin", "") for entrant in entrants})
    current = {kind: REVISIONS[kind] for kind in kinds if kind}
    if "equity" in kinds or "" in kinds:
        current["equity_sampler"] = equity.REVISION
    if config.luck:
        current["luck"] = LUCK_REVISION
    saved, config.revisions = config.revisions or {}, current
    return [
        f"{name} was at revision {saved[name]} and is now at {revision}"
        for name, revision in current.items()
        if saved.get(name, revision) != revision
    ]
