"""The keys that `resume` takes. None of them changes a deal, a rule or a result."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tournament.bots.resources import read_resources
from tournament.bots.roster import roster
from tournament.config.as_typed import is_about_bots, without_spelling
from tournament.errors import InputError
from tournament.planning.plan import Plan, saved_plan
from tournament.store.handed_out import has_handed_out
from tournament.store.outcome import afresh_command

_CONCURRENCY = re.compile(r"(bots|field)\.(.+)\.resources\.concurrency")
_PATIENCE = ("clock.seconds", "clock.outage_seconds")


def is_resume_key(key: str, waits: bool) -> bool:
    """A run whose service has become slow or busy could not otherwise go on."""
    if key in ("hands", "format.events", "progress") or key.partition(".")[0] == "cluster":
        return True
    return waits and (key in _PATIENCE or bool(_CONCURRENCY.fullmatch(key)))


def check_keys(folder: Path, overrides: Mapping[str, Any], waits: bool) -> None:
    for key in overrides:
        if is_resume_key(key, waits):
            continue
        more = f" With a waiting bot it also takes {', '.join(_PATIENCE)} and its concurrency."
        command = f"tournament run {folder / 'config.yaml'}"
        if is_about_bots(key) and has_handed_out(folder):
            command = afresh_command(folder)
        raise InputError(
            f"resume takes only hands and cluster keys, or format.events.{more if waits else ''} "
            f"Setting {key} would be a new run: {command} {key}=..."
        )


def resumed_plan(folder: Path, overrides: Mapping[str, Any]) -> Plan:
    """A concurrency is set afterwards, so that no default is worked out afresh for it."""
    keys = {key: found for key in overrides if (found := _CONCURRENCY.fullmatch(key))}
    plan = saved_plan(folder, {key: value for key, value in overrides.items() if key not in keys})
    bots = dict(plan.job.bots)
    for key, found in keys.items():
        given = {"concurrency": without_spelling(overrides[key])}
        count = read_resources(key.rpartition(".")[0], given).concurrency
        names = [e.name for e in roster(plan.config) if (e.key, e.family) == found.groups()]
        if not (count and names and bots[names[0]].waits):
            raise InputError(f"{key} must be a number, for a waiting bot of this run.")
        for name in names:
            resources = replace(bots[name].resources, concurrency=count)
            bots[name] = replace(bots[name], resources=resources)
    return replace(plan, job=replace(plan.job, bots=bots))
