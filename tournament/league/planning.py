"""The plan of a league's update. All that could refuse the update is found here."""

from dataclasses import replace
from pathlib import Path

from tournament.bots.roster import roster, table_defaults
from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.formats.round_robin import MAX_MATCHUPS, RoundRobin
from tournament.games.mixes import GameOrMix
from tournament.league.stores import fitted_bots
from tournament.league.summed_writer import is_large
from tournament.planning.plan import Plan, plan_of, plan_with
from tournament.records.blocks import default_max_block
from tournament.store.handed_out import is_handed_out
from tournament.store.league import LeagueState

_USE_RUN = "Use `tournament run` for that."
_WAITS = "is a waiting bot, and a league could not promise to ask it nothing twice."
_OF_BLOCKS = ("match_length", "max_block")


def _check_keys(config: RunConfig) -> None:
    if config.format["name"] != RoundRobin.name:
        raise InputError(
            f"a league is a round robin, and cannot play format={config.format['name']}. {_USE_RUN}"
        )
    if not config.share_deals:
        raise InputError(
            "a league cannot have share_deals=false: a matchup's cards would then depend on who "
            f"else is entered. {_USE_RUN}"
        )


def _check_plan(plan: Plan, folder: Path) -> None:
    job = plan.job
    if job.pairing.is_sampled:
        possible = job.pairing.possible
        advice = f"Give format.max_matchups={possible} to play them all, or enter fewer bots."
        raise InputError(
            f"a league plays every line-up, since a sample of them would change with each new "
            f"bot. {len(job.bots)} bots at {job.places} seats make {possible:,}. "
            + (advice if possible <= MAX_MATCHUPS else f"The most is {MAX_MATCHUPS:,}. {_USE_RUN}")
        )
    for name, bot in job.bots_with_files.items():
        if bot.sources.root.resolve().is_relative_to((folder / "bots").resolve()):
            raise InputError(
                f"{name} is in {folder / 'bots'}, which each update writes afresh. Enter it from "
                "another folder."
            )


def _without_waiting(config: RunConfig, plan: Plan) -> RunConfig:
    """The config less its waiting bots, which are bad entries here. Raises InputError."""
    waiting = plan.job.info.waiting
    skipped = {each.family: f"it {_WAITS}" for each in roster(plan.config) if each.name in waiting}
    if config.on_bad_entry != "skip" or plan.config.bots.keys() == skipped.keys():
        raise InputError(f"{waiting[0]} {_WAITS} {_USE_RUN}")
    skipped = plan.job.info.skipped | skipped
    bots = {name: entry for name, entry in config.bots.items() if name not in skipped}
    return replace(config, bots=bots, not_entered=skipped)


def _with_steady_blocks(config: RunConfig, plan: Plan) -> Plan:
    """The plan, with blocks that are the same whoever joins. `config` has the keys as given.

    In a run, built-in bots alone get longer blocks, and a bot that learns gets longer matches.
    """
    job, steady = plan.job, plan.config
    if config.match_length is None and "match_length" not in table_defaults(steady):
        usual = job.stacks.cut(replace(steady, match_length=None), [])[0].match_length
        steady = replace(steady, match_length=usual)
    assert steady.match_length is not None
    most = config.max_block or default_max_block(
        steady.match_length * job.places, needs_python=True
    )
    # A run of the saved config must not work these out afresh.
    noted = {k: v for k, v in (steady.defaulted or {}).items() if k not in _OF_BLOCKS}
    steady = replace(steady, max_block=most, defaulted=noted)
    if config.leaks is None and is_large(job):
        steady = replace(steady, leaks=False)  # Each update would go through every hand.
    notes = plan.notes
    if steady.match_length != plan.config.match_length:
        learner = next(name for name, bot in job.bots.items() if bot.learns)
        note = (
            f"{learner} starts afresh every {steady.match_length:,} hands, as all bots here do. "
            f"match_length={plan.config.match_length} gives it as long as a run would, and plays "
            "every matchup again."
        )
        notes = [*notes, note]
    return replace(plan_with(steady, job.structure, job.bots, job.info.skipped), notes=notes)


def _with_luck_noted(plan: Plan) -> Plan:
    fitted = fitted_bots(plan)
    if not fitted or len(plan.job.bots) - len(fitted) < plan.job.places:
        return plan
    others = f" and {len(fitted) - 1:,} more" if fitted[1:] else ""
    note = (
        f"Only the matchups of {fitted[0]}{others} are fitted, and the rest have luck=true. "
        "luck=fitted fits them all."
    )
    return replace(plan, notes=[*plan.notes, note])


def league_plan(config: RunConfig, definition: GameOrMix, file: Path | None, folder: Path) -> Plan:
    """`file` is withheld from the bots. Raises InputError."""
    _check_keys(config)
    if config.luck is None:  # `luck=auto` is the default, even where it is typed.
        config = replace(config, defaulted=(config.defaulted or {}) | {"luck": None})
    plan = plan_of(config, definition, file, config.seed)
    if plan.job.waits:
        plan = plan_of(_without_waiting(config, plan), definition, file, config.seed)
    _check_plan(plan, folder)
    return _with_luck_noted(_with_steady_blocks(config, plan))


def check_handed_out(plan: Plan, state: LeagueState, folder: Path) -> None:
    """Raises InputError if a bot could know the cards. Notes in `state` which bots could not.

    `state.bots` must have the plan's bots, and `state.seen` those of the updates before it.
    """
    seed = plan.config.seed
    assert seed is not None
    # A config that the league was given may be another folder's, which has handed out hands since.
    homes = [folder, *map(Path, state.config_folders)]
    for each in {*state.seasons, seed}:
        if any(is_handed_out(home, each) for home in homes):
            state.handed_out.setdefault(str(each), list(state.seen))
    if (allowed := state.handed_out.get(str(seed))) is None:
        return
    if late := [name for name, bot in state.bots.items() if bot not in allowed]:
        others = f" and {len(late) - 1:,} more" if late[1:] else ""
        raise InputError(
            f"hands of this season have been handed out, and {late[0]}{others} came or changed "
            "after that, and so could know the cards. Start a new season: give seed=null for a "
            "secret seed, or a seed that has not been used."
        )
