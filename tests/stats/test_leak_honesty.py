"""How often the intervals of `run.leaks` hold the rate of a far longer run. `-s` prints it."""

from contextlib import closing
from dataclasses import replace

import polars as pl
import pytest
from simulation import job_for
from support import write_bot

from tournament.execute.scheduler import Scheduler
from tournament.records.rows import joined
from tournament.records.run_info import Rulings
from tournament.records.stream_keys import stream_key
from tournament.stats.faults import Faults
from tournament.stats.leak_sums import LeakSums
from tournament.stats.rankings import Ranking
from tournament.stats.tables.standings import summarize
from tournament.worker.tasks import Task
from tournament.worker.worker import Worker

pytestmark = pytest.mark.slow
RUNS = 200
# Its first hand sets its style for the whole match, so a match's hands are far from independent.
LEARNER = {
    "act": """
        self.style = self.style or ("tight" if self.rng.random() < 0.5 else "loose")
        return Action.fold() if self.style == "tight" else Action.call()
    """,
    "members": "style = None",
}
# It wins small pots steadily, and stakes everything once in 500 decisions.
RARE = {
    "act": """
        if obs.can_raise and self.rng.random() < 0.002:
            return Action.raise_to(obs.max_raise_to)
        return Action.call()
    """
}
CASES = {
    "heads-up": (["tight", "loose"], {"hands": 20_000}),
    "short": (["tight", "loose"], {"hands": 4000}),
    "shared deals": (["tight", "loose", "random", "caller"], {"hands": 6000}),
    "six seats": (["tight", "loose"], {"hands": 6000, "seats": 6}),
    "fixed limit": (["tight", "loose"], {"hands": 10_000, "limit": "fixed"}),
    "learner": ([LEARNER, "loose"], {"hands": 10_000, "match_length": 250, "limit": "fixed"}),
    "rare big pots": ([RARE, "caller"], {"hands": 10_000}),
}


def leaks_of(job, seed):
    keys = tuple(stream_key(seed, name) for name in ("deck", "bots", "order", "luck"))
    with closing(Worker(replace(job, dealing=replace(job.dealing, keys=keys)), print)) as worker:
        played = worker.play(Task(joined(list(Scheduler(job).requests())), 1e9))
    sums = LeakSums.empty(len(job.bots))
    sums.add(played.batch.rows, played.leaks)
    ranking = Ranking(job.info, Rulings())
    return summarize(lambda: [played.batch], ranking, Faults(), True, leaks_of=lambda _: sums).leaks


@pytest.mark.parametrize("name", CASES)
def test_the_intervals_hold_in_every_breakdown_and_all_gaps_hold_at_once(tmp_path, name):
    bots, keys = CASES[name]
    bots = [write_bot(tmp_path / "mine/mine.py", **b) if type(b) is dict else b for b in bots]
    keys = keys | {"bots": bots, "leaks": True, "luck": False}
    cell = ["bot", "by", "value"]
    truth = leaks_of(job_for(**keys | {"hands": RUNS * keys["hands"]}), 0)
    job = job_for(**keys)
    runs = pl.concat(leaks_of(job, seed).with_columns(seed=seed) for seed in range(1, RUNS + 1))
    runs = runs.join(truth.select(*cell, true="rate", true_gap="gap"), cell)
    runs = runs.filter(pl.col("ci_low").is_finite()).with_columns(
        holds=pl.col("true").is_between("ci_low", "ci_high"),
        is_off=(pl.col("gap") - pl.col("true_gap")).abs() > pl.col("gap_margin"),
    )
    by_breakdown = runs.group_by("by").agg(pl.mean("holds"))
    by_cell = runs.group_by(cell).agg(pl.mean("holds"), pl.len()).filter(pl.col("len") >= RUNS / 2)
    misled = runs.group_by("seed", "bot").agg(pl.any("is_off"))["is_off"].mean()
    least, worst = by_breakdown["holds"].min(), by_cell["holds"].min()
    print(f"\n{name}: {len(by_cell)} cells, {least:.1%}, {worst:.1%}, misled in {misled:.1%}")
    assert least >= 0.93
    assert worst >= 0.88  # The least of hundreds of shares, each with an error of 0.015.
    assert misled <= 0.07
