"""Keeping apart the bots that an audit has found to need it, which starts their run over."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from tournament.config.yaml_file import read_yaml
from tournament.errors import RunError
from tournament.execute.bot_messages import Listener
from tournament.planning.plan import Plan
from tournament.store.clearing import clear_results
from tournament.store.folder import save_config
from tournament.worker.audit import NOT_REPEATABLE
from tournament.worker.job import MAX_PROCESSES, Job
from tournament.worker.tasks import Findings


def _to_isolate(job: Job, findings: Findings) -> dict[int, str]:
    reasons = findings.reasons
    if reasons and job.with_isolated(reasons).processes > MAX_PROCESSES:
        # An event so large cannot have a process for each entrant, and chance alone is no gain.
        return {entrant: why for entrant, why in reasons.items() if why != NOT_REPEATABLE}
    return reasons


def _sharing_globals(job: Job, findings: Findings) -> list[int]:
    users = sorted(findings.use_globals - _to_isolate(job, findings).keys())
    return users if len(users) > 1 and not job.own_generators else []


def must_separate(job: Job, findings: Findings) -> bool:
    return bool(_to_isolate(job, findings) or _sharing_globals(job, findings))


def start_over(plan: Plan, findings: Findings, folder: Path, listener: Listener) -> Plan:
    """Drop what was played, and give the plan to play by. Raises RunError if there can be none."""
    job, names = plan.job, list(plan.job.bots)
    reasons, sharing = _to_isolate(job, findings), _sharing_globals(job, findings)
    isolated = job.info.isolated | {names[entrant]: why for entrant, why in reasons.items()}
    job = replace(
        job.with_isolated(reasons),
        info=replace(job.info, isolated=isolated),
        own_generators=job.own_generators or bool(sharing),
    )
    keys: dict[str, Any] = {"isolated": isolated, "own_generators": job.own_generators}
    keys = {key: value for key, value in keys.items() if value}
    if job.processes > MAX_PROCESSES:
        entrant, why = next(iter(reasons.items()))
        raise RunError(
            f"{names[entrant]} needs a process for each of its entrants, since {why}. An event "
            f"can have only {MAX_PROCESSES} of those: change the bot, or lower format.entrants."
        )
    clear_results(folder)
    save_config(folder, read_yaml(folder / "config.yaml") | keys)
    for entrant, why in reasons.items():
        listener.note(f"Starting over, with {names[entrant]} isolated: {why}.")
    if sharing:
        users = ", ".join(names[entrant] for entrant in sharing)
        listener.note(
            f"Starting over: {users} use the global generators of random or NumPy, and now each "
            "has its own."
        )
    return replace(plan, job=job, config=replace(plan.config, **keys))
