"""From a config to a job. What is wrong with the game or a bot is found here, before any work."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine_ext.bindings.spec import Dealing
from engine_ext.estimators.registry import estimator_named
from tournament.bots.roster import roster, table_defaults
from tournament.bots.spec import BotSpec
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.formats.registry import FORMATS
from tournament.planning.load_bots import load_bots
from tournament.planning.matchups import run_info_of
from tournament.planning.merge import merge, with_defaults_noted
from tournament.planning.preflight import Preflight
from tournament.planning.sizing import SAMPLE_HANDS_AN_EVENT, SAMPLE_LENGTH, UNLIMITED, check_size
from tournament.records.stream_keys import fresh_seed, stream_key
from tournament.store.manifest import read_manifest
from tournament.worker.job import Job


@dataclass(frozen=True)
class Plan:
    """A run that has passed every check, and is ready to play."""

    config: RunConfig  # With every default filled in.
    job: Job
    user_entries: dict[tuple[str, str], BotSpec]  # One of each, by its key and name there.
    revised: list[str]  # What has changed since the config was saved.
    unused: list[str]  # Keys that were given, and that the format has no use for.

    @property
    def warnings(self) -> list[str]:
        changes = f"results will differ from the saved run's: {'; '.join(self.revised)}."
        bots, length = self.user_entries.values(), self.job.info.length_key
        return [
            *([changes] if self.revised else []),
            *(f"{key} is not used: {length} sets this run's length." for key in self.unused),
            *(f"{name} is skipped: {why}" for name, why in self.job.info.skipped.items()),
            *(doubt for bot in bots for doubt in bot.doubts),
        ]


def make_plan(file: Path | None, overrides: Mapping[str, Any], seed: int | None = None) -> Plan:
    """`seed` is for a config that has none. Raises InputError."""
    config, definition = merge(file, overrides)
    format = FORMATS[config.format["name"]]
    asked = {k: value for k, value in table_defaults(config).items() if getattr(config, k) is None}
    config, structure = format.set_structure(replace(config, **asked), definition)
    with Preflight(config, structure) as preflight:
        config, bots, skipped = load_bots(config, preflight, file)
    unasked: dict[str, Any] = dict.fromkeys(asked.keys() - table_defaults(config).keys())
    if unasked:  # The bots that asked for these were skipped.
        config, structure = format.set_structure(replace(config, **unasked), definition)
    entrants = roster(config)
    user_bots = [bot for bot in bots.values() if bot.is_users_own]

    if config.seed is None:
        config = replace(config, seed=fresh_seed() if seed is None else seed)
    assert config.seed is not None
    streams = "deck", "bots", "order", "luck", "lineups"
    deck, chance, order, luck, draw = (stream_key(config.seed, name) for name in streams)
    stacks = format.stacks(config, structure, len(bots))
    unused = [key for key in stacks.unused_keys if getattr(config, key)]
    config, blocks = stacks.cut(config, user_bots)
    field = sum(entrant.key == "field" for entrant in entrants)
    filled = stacks.filled_in() | format.filled_in(config, len(entrants) - field, field)
    config = replace(config, format=config.format | filled)
    pairing = format.pairing(config, len(entrants) - field, field, draw)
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
        stacks=stacks,
        bots=bots,
        pairing=pairing,
        info=run_info_of(config, entrants, format, pairing, stacks, blocks),
        blocks=blocks,
        recorded=range({"none": 0, "sample": stacks.sample_size, "all": UNLIMITED}[config.record]),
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
    revisions = _revisions(job)
    revised = _revised(config.revisions or {}, revisions)
    config = replace(with_defaults_noted(config), revisions=revisions)
    return Plan(config, job, entries, revised, unused)


def _estimator_name(config: RunConfig) -> str | None:
    return config.fallbacks.estimator if config.luck is True else config.luck or None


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


def _revisions(job: Job) -> dict[str, int]:
    current = dict(sorted(item for bot in job.bots.values() for item in bot.revisions.items()))
    if job.dealing.estimator:
        estimator = estimator_named(job.dealing.estimator)
        current[estimator.column] = estimator.revision
    return current


def _revised(saved: dict[str, int], current: dict[str, int]) -> list[str]:
    return [
        f"{name} was at revision {saved[name]} and is now at {revision}"
        for name, revision in current.items()
        if saved.get(name, revision) != revision
    ]
