"""From a config to a job. What is wrong with the game or a bot is found here, before any work."""

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine_ext.bindings.spec import Dealing, Structure
from engine_ext.estimators.registry import estimator_named
from engine_ext.fitted import api as fitted
from engine_ext.runners.row_layout import FITTED
from tournament.bots.files.zips import unpacking_once
from tournament.bots.roster import Entrant, roster, table_defaults
from tournament.bots.spec import BotSpec, needs_python
from tournament.config.schema import RunConfig
from tournament.errors import InputError, unknown
from tournament.formats.pairing import Pairing, Reordered
from tournament.formats.registry import FORMATS
from tournament.formats.stacks import Stacks
from tournament.games.mixes import GameOrMix
from tournament.planning.layers import Layers
from tournament.planning.load_bots import load_bots
from tournament.planning.luck import Luck, chosen_luck
from tournament.planning.merge import merge_layers, with_defaults_noted
from tournament.planning.new_deals import marked_folder, why_new_deals
from tournament.planning.preflight import Preflight
from tournament.planning.sizing import SAMPLE_HANDS_AN_EVENT, SAMPLE_LENGTH, UNLIMITED, check_size
from tournament.planning.waiting_runs import measured_as_short, waiting_notes, with_waiting_defaults
from tournament.records.blocks import Blocks
from tournament.records.run_info import RunInfo
from tournament.records.stream_keys import fresh_seed, stream_key
from tournament.store.league import is_league, read_league
from tournament.store.manifest import read_manifest
from tournament.store.outcome import resume_command
from tournament.worker.job import Job


@dataclass(frozen=True)
class Plan:
    """A run that has passed every check, and is ready to play."""

    config: RunConfig  # With every default filled in.
    job: Job
    user_entries: dict[tuple[str, str], BotSpec]  # A bot of each entry, by section and name.
    revised: list[str]  # What has changed since the config was saved.
    unused: list[str]  # Keys that were given, and that the format has no use for.
    notes: list[str]  # To be said as the run begins.
    is_handed_out: bool = False  # It repeats deals whose hands have been handed out.
    why_new_seed: str | None = None  # If it does not keep its config's.

    @property
    def warnings(self) -> list[str]:
        changes = f"results will differ from the saved run's: {'; '.join(self.revised)}."
        bots, length = self.user_entries.values(), self.job.info.length_key
        return [
            *([changes] if self.revised else []),
            *([f"{self.why_new_seed}, so this run has a new seed."] if self.why_new_seed else []),
            *(f"{key} is not used: {length} sets this run's length." for key in self.unused),
            *(f"{name} is skipped: {why}" for name, why in self.job.info.skipped.items()),
            *(doubt for bot in bots for doubt in bot.doubts),
        ]


@unpacking_once()
def make_plan(
    file: Path | None,
    overrides: Mapping[str, Any],
    seed: int | None = None,
    keeps_seed: bool = False,
    own_keys: Collection[str] = (),
) -> Plan:
    """Check a config and try out its bots. `seed` is used if it has none. Raises InputError.

    A saved seed whose hands were handed out is dropped if an entry has changed, unless the caller
    checks the entries itself and `keeps_seed`. A command's `own_keys` are passed over.
    """
    seed = fresh_seed() if seed is None else seed
    layers = Layers(file, overrides, own_keys)
    config, definition = merge_layers(layers, seed)
    is_known, why = False, None
    if marked := marked_folder(layers, config.seed):
        why = None if keeps_seed else why_new_deals(marked, config, overrides)
        is_known, config = not why, replace(config, seed=None if why else config.seed)
    return replace(
        plan_of(config, definition, file, seed), is_handed_out=is_known, why_new_seed=why
    )


def plan_of(config: RunConfig, definition: GameOrMix, file: Path | None, seed: int | None) -> Plan:
    """The plan of a config that has been merged. `file` is withheld from the bots."""
    format = FORMATS[config.format["name"]]
    unset = vars(RunConfig())
    free = {key for key in config.defaulted or () if vars(config).get(key) == unset.get(key)}
    asked = {key: value for key, value in table_defaults(config).items() if key in free}
    config, structure = format.set_structure(replace(config, **asked), definition)
    with closing(Preflight(config, structure)) as preflight:
        config, bots, skipped = load_bots(config, preflight, file)
    # The bots that asked for some of these may have been skipped.
    changed = {key: unset[key] for key in asked.keys() - table_defaults(config).keys()}
    if "show_all" in free and any(bot.asks_show_all for bot in bots.values()):
        changed["show_all"] = True
    if changed:
        config, structure = format.set_structure(replace(config, **changed), definition)
    if any(bot.waits for bot in bots.values()):
        config = with_waiting_defaults(config, format.facts, structure, bots.values())
        config, structure = format.set_structure(config, definition)
    plan = plan_with(config, structure, bots, skipped, seed)
    if taken := [f"{k}={v}".lower() for k, v in (asked | changed).items() if v != unset[k]]:
        note = f"For bots written for another engine, these are the defaults: {' '.join(taken)}"
        return replace(plan, notes=[note, *plan.notes])
    return plan


def plan_with(
    config: RunConfig,
    structure: Structure,
    bots: dict[str, BotSpec],
    skipped: dict[str, str],
    seed: int | None = None,
) -> Plan:
    """The plan of a config whose games are set up and whose bots are known."""
    format, entrants = FORMATS[config.format["name"]], roster(config)
    user_bots = [bot for bot in bots.values() if bot.is_users_own]

    is_seed_given = config.seed is not None
    if config.seed is None:
        config = replace(config, seed=fresh_seed() if seed is None else seed)
    assert config.seed is not None
    streams = "deck", "bots", "order", "luck", "lineups"
    deck, chance, order, playouts, draw = (stream_key(config.seed, name) for name in streams)
    stacks = format.stacks(config, structure, len(bots))
    unused = [key for key in stacks.unused_keys if getattr(config, key)]
    config, blocks = stacks.cut(config, user_bots)
    luck = chosen_luck(config, format.facts, structure, blocks, user_bots)
    leaks = needs_python(user_bots) if config.leaks is None else config.leaks
    config = replace(config, luck=luck.key, leaks=leaks)
    field = sum(entrant.key == "field" for entrant in entrants)
    filled = stacks.filled_in() | format.filled_in(config, len(entrants) - field, field)
    config = replace(config, format=config.format | filled)
    pairing = format.pairing(config, len(entrants) - field, field, draw)
    needs_moves = luck.estimator == FITTED or any(bot.waits for bot in user_bots)
    job = Job(
        structure=structure,
        dealing=Dealing(
            keys=(deck, chance, order, playouts),
            match_length=config.match_length or 1,
            duplicate=config.duplicate,
            estimator=luck.estimator,
            bank=config.clock.bank,
            protects=config.on_timeout == "all_in_protection",
            shares_deals=config.share_deals,
        ),
        stacks=stacks,
        bots=bots,
        pairing=pairing,
        info=_run_info(config, entrants, pairing, stacks, blocks, luck),
        blocks=blocks,
        recorded=range({"sample": stacks.sample_size, "all": UNLIMITED}.get(config.record, 0)),
        longest_recorded=SAMPLE_LENGTH if config.record == "sample" else UNLIMITED,
        recorded_per_event=SAMPLE_HANDS_AN_EVENT if config.record == "sample" else UNLIMITED,
        clock=config.clock,
        disqualify=config.disqualify,
        stops_at_fault=config.on_fault == "raise",
        max_log=config.max_log,
        batch_size=config.batch_size,
        own_generators=bool(config.own_generators),
        keeps_moves=config.record == "moves" or needs_moves,
    )
    job.info.isolated = {name: why for name, why in (config.isolated or {}).items() if name in bots}
    job.info.skipped = skipped
    if job.info.has_partings:
        job = replace(job, keeps_moves=True)
    job.info.waiting = [name for name, bot in bots.items() if bot.waits]
    if job.waits:
        job = replace(job, info=measured_as_short(job.info, stacks))
    check_size(job)
    entries = {(e.key, e.family): bot for e in entrants if (bot := bots[e.name]).has_files}
    saved, revisions = config.revisions or {}, _revisions(job)
    revised = [
        f"{name} was at revision {saved[name]} and is now at {revision}"
        for name, revision in revisions.items()
        if saved.get(name, revision) != revision
    ]
    config = replace(with_defaults_noted(config), revisions=revisions)
    notes = list(waiting_notes(config, job, is_seed_given)) if job.waits else []
    return Plan(config, job, entries, revised, unused, notes)


def _run_info(
    config: RunConfig,
    entrants: list[Entrant],
    pairing: Pairing,
    stacks: Stacks,
    blocks: Blocks,
    luck: Luck,
) -> RunInfo:
    """What the statistics must know of the run. Raises InputError if the run makes no sense."""
    format, structure = FORMATS[config.format["name"]], stacks.structure
    candidates = [entrant for entrant in entrants if entrant.key == "bots"]
    names = [candidate.name for candidate in candidates]
    if config.baseline not in (None, *names):
        raise unknown("baseline", config.baseline, names, ". It must be one of bots")
    stakes = structure.first.stakes
    has_blinds = all(game.stakes.blinds for game in structure.firsts)
    info = RunInfo(
        bots=[entrant.name for entrant in entrants],
        matchups=pairing.matchups,
        unit="big blinds" if has_blinds else "small bets" if stakes.small_bet else "points",
        unit_chips=stakes.small_bet or 1,
        format=format.facts,
        field_size=len(entrants) - len(candidates),
        match_size=blocks.match_size,
        shares_deals=config.share_deals,
        luck=bool(luck.estimator),
        estimator=luck.estimator or "",
        asks_fitted=luck.key == FITTED,
        not_fitted=luck.not_fitted,
        leaks=config.leaks,
        baseline=config.baseline if len(candidates) > 1 else None,
        precision=config.stop.precision,
        decided=config.stop.decided,
        margin=config.stop.margin,
        fault_share=config.disqualify.share if config.disqualify.faults is None else None,
        games=list(structure.names) if structure.is_mixed else [],
        seats=len(structure.stacks),
    )
    for candidate in candidates:
        if candidate.swept:
            info.grids.setdefault(candidate.family, {})[candidate.name] = candidate.swept
    if config.variant.get("unit") == "chips" and stakes.small_bet:
        info = replace(info, unit="chips", unit_chips=1, units_a_bet=stakes.small_bet)
    info = stacks.measured(info)
    if config.fail_if_worse and info.baseline is None:
        raise InputError("fail_if_worse needs a baseline, and another bot to set against it.")
    format.check(info, pairing, blocks)
    return info


def saved_plan(folder: Path, overrides: Mapping[str, Any]) -> Plan:
    """Raises InputError if this release would not play the run as it was played."""
    keys = {**overrides, "on_bad_entry": "refuse"}
    plan = unrevised(make_plan(folder / "config.yaml", keys, keeps_seed=True), folder)
    if not is_league(folder):
        return plan
    if sorted(order := read_league(folder).lineup_order) != sorted(plan.job.bots):
        raise InputError(f"{folder} was stopped in an update. To go on: {resume_command(folder)}")
    return with_lineup_order(plan, order)


def with_lineup_order(plan: Plan, order: list[str]) -> Plan:
    """The plan, as a league plays it: with the bots of each line-up in this order.

    A league fits stand-ins to the moves that it keeps among its results, and not to its ledger's.
    """
    rank = {name: number for number, name in enumerate(order)}
    pairing = Reordered(plan.job.pairing, tuple(rank[name] for name in plan.job.bots))
    keeps_moves = plan.config.record == "moves"
    job = replace(plan.job, pairing=pairing, fits_alone=True, keeps_moves=keeps_moves)
    return replace(plan, job=job)


def unrevised(plan: Plan, folder: Path) -> Plan:
    """Raises InputError if code that the run's results depend on has been revised since."""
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
    if job.is_fitted:
        current[FITTED] = fitted.REVISION
    return current
