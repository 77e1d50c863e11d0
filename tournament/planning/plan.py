"""From a config to a job. What is wrong with the game or a bot is found here, before any work."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine_ext.bindings.spec import Dealing, EventRules, RingRules
from engine_ext.estimators.registry import DEFAULT_ESTIMATOR, estimator_named
from tournament.bots.roster import roster, table_defaults
from tournament.bots.spec import BotSpec
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.games.format_rules import event_rules, ring_rules
from tournament.games.resolved import fill_resolved
from tournament.games.structure import set_structure
from tournament.planning.load_bots import load_bots
from tournament.planning.matchups import line_up, run_info_of
from tournament.planning.merge import merge
from tournament.planning.preflight import Preflight
from tournament.planning.sizing import (
    SAMPLE_HANDS_AN_EVENT,
    SAMPLE_LENGTH,
    UNLIMITED,
    check_size,
    event_blocks,
    hand_blocks,
    sample_size,
)
from tournament.records.stream_keys import fresh_seed, stream_key
from tournament.store.manifest import read_manifest
from tournament.worker.job import Job


@dataclass(frozen=True)
class Plan:
    config: RunConfig  # With every default filled in.
    job: Job
    user_entries: dict[tuple[str, str], BotSpec]  # One of each, by its key and name there.
    revised: list[str]  # What has changed since the config was saved.
    unused: list[str]  # Keys that were given, and that events have no use for.

    @property
    def warnings(self) -> list[str]:
        changes = f"results will differ from the saved run's: {'; '.join(self.revised)}."
        bots = self.user_entries.values()
        return [
            *[changes] * bool(self.revised),
            *(f"{key} is not used: format.events sets this run's length." for key in self.unused),
            *(f"{name} is skipped: {why}" for name, why in self.job.info.skipped.items()),
            *(doubt for bot in bots for doubt in bot.doubts),
        ]


def make_plan(file: Path | None, overrides: Mapping[str, Any], seed: int | None = None) -> Plan:
    """`seed` is for a config that has none. Raises InputError."""
    config, definition = merge(file, overrides)
    asked = {k: value for k, value in table_defaults(config).items() if getattr(config, k) is None}
    config = replace(config, **asked)
    structure = set_structure(config, definition)
    with Preflight(config, structure) as preflight:
        config, bots, skipped = load_bots(config, preflight, file)
    unasked: dict[str, Any] = dict.fromkeys(asked.keys() - table_defaults(config).keys())
    if unasked:  # The bots that asked for these were skipped.
        config = replace(config, **unasked)
        structure = set_structure(config, definition)
    entrants = roster(config)
    user_bots = [bot for bot in bots.values() if bot.is_users_own]

    if config.seed is None:
        config.seed = fresh_seed() if seed is None else seed
    rules: RingRules | EventRules | None
    unused = [key for key in ("hands", "match_length") if getattr(config, key)]
    if config.format.has_events:
        rules = event_rules(config, structure, len(bots))
        blocks = event_blocks(config, rules, not user_bots)
    else:
        rules = ring_rules(config, structure) if config.format.name == "ring" else None
        blocks, unused = hand_blocks(config, structure, user_bots), []
    streams = "deck", "bots", "order", "luck", "lineups"
    deck, chance, order, luck, draw = (stream_key(config.seed, name) for name in streams)
    lineups = line_up(config, entrants, draw)
    fill_resolved(config, definition, structure, rules)
    job = Job(
        structure=structure,
        dealing=Dealing(
            keys=(deck, chance, order, luck),
            match_length=config.match_length or 1,
            duplicate=config.duplicate,
            estimator=_estimator_name(config),
            bank=config.clock.bank,
            protects=config.on_timeout == "all_in_protection",
        ),
        rules=rules,
        bots=bots,
        pairing=lineups,
        info=run_info_of(config, entrants, lineups, blocks, structure, rules),
        blocks=blocks,
        recorded=range({"none": 0, "sample": sample_size(rules), "all": UNLIMITED}[config.record]),
        longest_recorded=SAMPLE_LENGTH if config.record == "sample" else UNLIMITED,
        recorded_per_event=SAMPLE_HANDS_AN_EVENT if config.record == "sample" else UNLIMITED,
        clock=config.clock,
        disqualify=config.disqualify,
        stops_at_fault=config.on_fault == "raise",
        max_log=config.max_log,
        batch_size=config.batch_size,
        own_generators=bool(config.own_generators),
    )
    job.info.isolated = {name: why for name, why in (config.isolated or {}).items() if name in bots}
    job.info.skipped = skipped
    check_size(job)
    entries = {(e.key, e.family): bot for e in entrants if (bot := bots[e.name]).is_users_own}
    return Plan(config, job, entries, _update_revisions(config, job), unused)


def _estimator_name(config: RunConfig) -> str | None:
    return DEFAULT_ESTIMATOR if config.luck is True else config.luck or None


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


def _update_revisions(config: RunConfig, job: Job) -> list[str]:
    current = dict(sorted(item for bot in job.bots.values() for item in bot.revisions.items()))
    if job.dealing.estimator:
        estimator = estimator_named(job.dealing.estimator)
        current[estimator.column] = estimator.revision
    saved, config.revisions = config.revisions or {}, current
    return [
        f"{name} was at revision {saved[name]} and is now at {revision}"
        for name, revision in current.items()
        if saved.get(name, revision) != revision
    ]
