"""One run, from its plan to a finished folder."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tournament.errors import InputError
from tournament.execute.driver import play
from tournament.execute.plan import Plan, make_plan
from tournament.execute.pools import Pools
from tournament.execute.recording import recorded_frame
from tournament.execute.signals import uninterrupted
from tournament.stats.standings import Summary
from tournament.store.folder import save_inputs
from tournament.store.hands import HandWriter
from tournament.store.ledger import LedgerWriter
from tournament.store.manifest import Manifest
from tournament.store.results import derive_summary, save_tables


@dataclass(frozen=True)
class Outcome:
    folder: Path
    manifest: Manifest
    summary: Summary


def _gaps_in_copy(plan: Plan, folder: Path) -> list[str]:
    """Find out now, while the originals are there, if the folder lacks a file that a bot loads."""
    try:
        if plan.job.python_bots:
            make_plan(folder / "config.yaml", {})
    except InputError as error:
        advice = "List what it needs in bots.NAME.files=[...]."
        return [f"this run's folder will not repeat it, since there {error} {advice}"]
    return []


def conduct(
    plan: Plan,
    out: Path,
    pools: Pools,
    progress: Callable[[int], object],
    warn: Callable[[str], object],
) -> Outcome:
    """Play into an empty folder. An interruption ends the run early, and the manifest says so."""
    folder = out.absolute()  # A bot may change the working folder.
    job, stakes = plan.job, plan.job.game.stakes
    manifest = Manifest(
        bots=list(job.bots),
        matchups=job.format.matchups,
        unit="big blinds" if stakes.blinds else "small bets" if stakes.small_bet else "points",
        unit_chips=stakes.small_bet or 1,
    )
    save_inputs(folder, plan.config, job.python_bots)
    manifest.write(folder)
    for warning in [*plan.warnings, *_gaps_in_copy(plan, folder)]:
        warn(warning)
    ledger, hands = LedgerWriter(folder), HandWriter(folder)

    def save() -> None:
        hands.flush()  # First, so that the ledger never counts a hand that should be here too.
        ledger.flush()

    status = "failed"
    try:
        pool = pools.get(plan.config.cluster)
        progress(0)
        started = time.perf_counter()
        for played in play(job, pool, [range(job.rows)]):
            with uninterrupted():
                hands.add(recorded_frame(job, played))
                ledger.add(played.rows)
                if ledger.is_due:
                    save()
            manifest.play_seconds = time.perf_counter() - started
            progress(played.count)
        status = "complete"
    except KeyboardInterrupt:
        status = "interrupted"
    finally:
        with uninterrupted():
            save()
            summary = derive_summary(folder, manifest)
            save_tables(folder, summary)
            manifest.status = status
            manifest.digest = ledger.totals.digest
            manifest.hands_played = ledger.totals.hands
            manifest.decisions = ledger.totals.decisions
            manifest.write(folder)
    return Outcome(out, manifest, summary)
