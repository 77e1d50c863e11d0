"""Checking a fitted league's scores, by fitting and scoring again from the moves that it keeps."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from engine_ext.runners.row_layout import FITTED
from tournament.cluster.pools import Pools
from tournament.errors import RunError
from tournament.execute.bot_messages import Listener
from tournament.execute.differences import compare_scores
from tournament.execute.progress import Progress
from tournament.execute.verify import Verification
from tournament.league.job_keys import JobKeys
from tournament.league.stores import Stores, playing_job
from tournament.records.rows import Rows, joined, requests_of
from tournament.store.kept_rows import DamagedRows, KeptRows
from tournament.store.league import league_command, read_league
from tournament.worker.tasks import Played

_MOST_ROWS = 1 << 18  # In memory at a time.


def _by_stage(check: Verification) -> Iterator[Rows]:
    """The rows to check, in pieces that each lie within a stage."""
    held: list[Rows] = []
    end = 0
    for rows in (batch.rows for batch in check.batches()):
        while len(rows):
            if rows["block"][0] >= end or sum(map(len, held)) >= _MOST_ROWS:
                yield from [joined(held)] if held else []
                held, end = [], check.plan.job.blocks.stage_of(int(rows["block"][0])).stop
            count = rows["block"].searchsorted(end)
            held, rows = [*held, rows[:count]], rows[count:]
    yield from [joined(held)] if held else []


def _with_saved(
    results: Iterator[Played | None], saved: Rows, keys: JobKeys
) -> Iterator[tuple[Rows, Rows]]:
    """The saved rows with the scores that they have now, and as they are.

    Entries that are alike have rows with one key, and so those take their turns.
    """
    places = defaultdict(list)
    for place, key in enumerate(keys.of(saved).tolist()):
        places[key].append(place)
    for scored in (each.batch.rows for each in results if each):
        was = saved[[places[key].pop() for key in keys.of(scored).tolist()]]
        now = was.copy()
        now[FITTED], now["trial"] = scored[FITTED], scored["trial"]
        yield now, was


def check_kept_scores(check: Verification, pools: Pools, listener: Listener) -> None:
    """Raises RunError, naming a block that scores otherwise now."""
    folder, job = check.folder, check.plan.job

    def refuse(cause: str) -> NoReturn:
        raise RunError(f"{cause} `{league_command(folder)}` plays again what is lost.")

    def on_damage(path: Path) -> NoReturn:
        refuse(f"{path} or its file of moves is damaged: remove it.")

    stores = Stores(
        check.plan, read_league(folder), lambda name: KeptRows(folder / name, on_damage)
    )
    assert stores.fitting is not None
    pool = pools.get(check.plan.config.cluster, job.resources)
    progress = Progress(job, listener, 0, check.replayed.length, "Checking the adjustment")
    try:
        with closing(progress), pool.working_on(playing_job(check.plan), lambda _: None):
            for saved in _by_stage(check):
                with closing(stores.fitting.scores(requests_of(saved), pool)) as results:
                    for now, was in _with_saved(results, saved, stores.counted.keys):
                        compare_scores(job, now, was)
                        progress.add(now)
                        progress.update(pool)
    except DamagedRows:
        refuse(f"{folder / stores.folder} or the folder above it lacks blocks of the ledger.")
