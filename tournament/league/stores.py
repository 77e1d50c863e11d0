"""Where a league keeps its rows, and by which keys."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine_ext.fitted.api import REVISION
from tournament.league.fingerprints import digest_of, playing_estimator
from tournament.league.fitting import Fitting
from tournament.league.job_keys import JobKeys
from tournament.league.row_store import RowStore
from tournament.planning.plan import Plan
from tournament.store.kept_rows import KeptRows
from tournament.store.league import LeagueState
from tournament.worker.job import Job

RESULTS = "results"


def fitted_bots(plan: Plan) -> list[str]:
    """Those whose matchups are fitted. With `luck=auto`, a bot that joins changes no other's."""
    is_auto, job = "luck" in (plan.config.defaulted or ()), plan.job
    return [
        name for name, bot in job.bots.items() if job.is_fitted and (bot.is_slow or not is_auto)
    ]


def playing_job(plan: Plan) -> Job:
    """The job that the workers get. Its rows serve for any `luck`, and for any `record`."""
    job = plan.job
    return replace(
        job,
        dealing=replace(job.dealing, estimator=playing_estimator(plan), keeps_chances=True),
        info=replace(job.info, leaks=False),  # They are counted from the moves.
        recorded=range(0),
        keeps_moves=job.keeps_moves or bool(job.recorded) or job.is_fitted,
    )


class Stores:
    """A plan's kept rows. `kept_in` opens those of a folder within the league's.

    The ledger's rows come from `counted`, which is in `folder`. With `fitting` they are not the
    rows as they were `played`.
    """

    def __init__(self, plan: Plan, state: LeagueState, kept_in: Callable[[str], KeptRows]) -> None:
        job, bots = plan.job, [state.bots[name] for name in plan.job.bots]
        # An audit's finding changes how a bot plays, and so which of its rows count.
        ways = [digest_of((bot, bot in state.isolated, bot in state.use_globals)) for bot in bots]
        self.folder = f"{RESULTS}/{digest_of(state.rules)}"
        self.fitting: Fitting | None = None
        if not job.is_fitted:
            self.counted = self.played = RowStore(kept_in(self.folder), JobKeys(job, ways))
            return
        are_fitted = np.isin(list(job.bots), state.fitted)
        unfitted = replace(job, dealing=playing_job(plan).dealing)
        self.played = RowStore(kept_in(self.folder), JobKeys(unfitted, ways, are_fitted))
        # A score depends on where the blocks before it were cut.
        self.folder += f"/fitted-{REVISION}-{job.blocks.max_block}"
        ways = list(map(digest_of, zip(ways, are_fitted.tolist(), strict=True)))
        self.counted = RowStore(kept_in(self.folder), JobKeys(job, ways))
        self.fitting = Fitting(job, self.played, self.counted, are_fitted)

    @property
    def all_kept(self) -> list[KeptRows]:
        """In the order to save them: no row's score before the row."""
        return list(dict.fromkeys([self.played.kept, self.counted.kept]))
