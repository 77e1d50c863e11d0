"""The plan of a league's update. All that could refuse the update is found here."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tournament.config.schema import RunConfig
from tournament.errors import InputError
from tournament.formats.round_robin import MAX_MATCHUPS, RoundRobin
from tournament.games.mixes import GameOrMix
from tournament.planning.layers import Layers
from tournament.planning.new_deals import marked_folder
from tournament.planning.plan import Plan, plan_of, plan_with
from tournament.records.blocks import default_max_block
from tournament.store.handed_out import is_handed_out
from tournament.store.league import LeagueState

_USE_RUN = "Use `tournament run` for that."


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
    if job.waits:
        raise InputError(
            f"{job.info.waiting[0]} is a waiting bot, which a league does not take: it could not "
            f"promise to ask it nothing twice. {_USE_RUN}"
        )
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


def league_plan(config: RunConfig, definition: GameOrMix, file: Path | None, folder: Path) -> Plan:
    """`file` is withheld from the bots. Raises InputError."""
    _check_keys(config)
    plan = plan_of(config, definition, file, config.seed)
    _check_plan(plan, folder)
    if config.max_block is not None:
        return plan
    # Built-in bots alone would get longer blocks, of no use once another bot has joined them.
    job = plan.job
    most = default_max_block(job.blocks.match_size, all_native=False)
    noted = {
        key: value for key, value in (plan.config.defaulted or {}).items() if key != "max_block"
    }
    config = replace(plan.config, max_block=most, defaulted=noted)
    return plan_with(config, job.structure, job.bots, job.info.skipped)


def check_handed_out(
    plan: Plan, state: LeagueState, folder: Path, file: Path | None, overrides: Mapping[str, Any]
) -> None:
    """Raises InputError if a bot could know the cards. Notes in `state` which bots could not.

    `state.bots` must have the plan's bots, and `state.seen` those of the updates before it.
    """
    seed = plan.config.seed
    assert seed is not None
    for each in state.seasons:
        if is_handed_out(folder, each):
            state.handed_out.setdefault(str(each), list(state.seen))
    allowed = state.handed_out.get(str(seed))
    if allowed is None and not (file and marked_folder(Layers(file, overrides), seed)):
        return
    if late := [name for name, bot in state.bots.items() if bot not in (allowed or ())]:
        others = f" and {len(late) - 1:,} more" if late[1:] else ""
        raise InputError(
            f"hands of this season have been handed out, and {late[0]}{others} came or changed "
            "after that, and so could know the cards. Start a new season: give seed=null for a "
            "secret seed, or a seed that has not been used."
        )
