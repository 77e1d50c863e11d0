"""The stages of `luck=fitted`, the rows of a fit, and tasks that share the pool with play."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tournament import RunError
from tournament.execute.fitted import past
from tournament.execute.fitted.shared_pool import SharedPool, SideTask
from tournament.planning.plan import make_plan
from tournament.records.blocks import Blocks
from tournament.records.rows import Results
from tournament.stats.fitting_pays import FittingRecord
from tournament.store.moves import Moves


@given(st.integers(1, 3000), st.integers(1, 40), st.integers(0, 2000))
@settings(max_examples=50)
def test_a_stage_begins_where_the_hands_have_doubled(match_size, max_block, block):
    blocks = Blocks(10**12, match_size, max_block)
    marks = [128 << doubling for doubling in range(40)]

    def passed(block):
        return sum(blocks.start(block) >= mark for mark in marks)

    stage = replace(blocks, length=blocks.start(block) + 1).stage_of(block)
    assert passed(stage.start) == passed(block) == passed(stage.stop - 1) < passed(stage.stop)
    assert stage.start == 0 or passed(stage.start - 1) < passed(block)


@pytest.fixture(scope="module")
def job():
    keys = {"format": "gauntlet", "field": ["caller"], "luck": "fitted"}
    return make_plan(None, {"bots": ["tight", "loose"], **keys}).job


def rows_of(job, blocks):
    rows = np.zeros(2 * blocks, job.row_type)
    rows["block"], rows["matchup"] = np.divmod(np.arange(2 * blocks), 2)
    rows["hands"], rows["bots"] = 64, job.pairing.lineups(np.arange(2 * blocks))
    return rows


@given(st.lists(st.integers(0, 900), min_size=120, max_size=120), st.sets(st.integers(1, 119)))
@settings(max_examples=25)
def test_a_fit_gets_the_same_few_rows_however_the_files_are_cut(job, decisions, cuts):
    rows = rows_of(job, 60)
    rows["decisions"] = decisions
    logs = [bytes([number]) for number in range(120)]

    def sampled(cuts):
        sample = past.Sample(job)
        for start, stop in pairwise([0, *sorted(cuts), 120]):
            sample.add(Moves(Results(rows[start:stop], []), logs[start:stop]))
        return [row.moves[0] for row in sample.rows()]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(past, "MOST_FITTED_HANDS", 20 * 64)
        patch.setattr(past, "MOST_FITTED_DECISIONS", 5000)
        chosen = sampled(cuts)
        assert chosen == sampled([]) == sorted(chosen)
    taken = rows["decisions"][chosen].sum()
    assert len(chosen) <= 20
    assert taken <= 5000
    assert len(chosen) == 20 or taken > 5000 - 900
    assert {number // 40 for number in chosen} == {0, 1, 2}


@pytest.mark.parametrize(
    ("shared", "own", "pays"),
    [(10, 1, True), (100, 1, False), (10, 10, False)],
    ids=["better", "worse rates", "better rates and worse differences"],
)
def test_fitting_must_pay_for_a_gauntlets_rates_and_its_differences(job, shared, own, pays):
    rng, rows = np.random.default_rng(1), rows_of(job, 128)

    def noise(shared, own):
        """In big blinds. The first part is the same for both candidates."""
        return 65_536 * (rng.normal(0, shared, 128).repeat(2) + rng.normal(0, own, 256))

    rows["luck"][:, 0], rows["trial"][:, 0] = noise(40, 3), noise(shared, own)
    record = FittingRecord(job.info, job.blocks, 128, is_alone=False)
    record.add(rows)
    assert record.pays() == pays


@pytest.mark.parametrize(
    ("left", "own", "pays"),
    [([0, 1], 1, True), ([0, 1], 10, False), ([0], 10, True), ([2], 10, True)],
)
def test_once_candidates_are_dropped_only_the_differences_that_are_left_count(left, own, pays):
    keys = {"format": "race", "field": ["caller"], "baseline": "tight", "luck": "fitted"}
    job = make_plan(None, {"bots": ["tight", "loose", "random"], **keys}).job
    assert job.info.baseline_index == 2
    rng, rows = np.random.default_rng(1), np.zeros(128 * len(left), job.row_type)
    rows["block"], rows["hands"] = np.arange(128).repeat(len(left)), 64
    rows["bots"][:, 0], rows["bots"][:, 1] = left * 128, 3
    for column, shared, apart in ("luck", 40, 3), ("trial", 10, own):
        noise = rng.normal(0, shared, 128)[rows["block"]] + rng.normal(0, apart, len(rows))
        rows[column][:, 0] = 65_536 * noise
    record = FittingRecord(job.info, job.blocks, 128, is_alone=False)
    record.add(rows)
    assert record.pays() == pays


class TwoWorkers:
    """A pool whose results the test gives it."""

    workers = 2

    def __init__(self):
        self.tasks, self.withdrawn, self.results, self.cancels = {}, [], [], 0

    @property
    def idle(self):
        return self.workers - len(self.tasks)

    has_room = True

    def submit(self, number, task):
        self.tasks[number] = task

    def collect(self, seconds):
        results, self.results = self.results, []
        for number, _ in results:
            del self.tasks[number]
        return results

    def withdraw(self, number):
        self.withdrawn.append(number)

    def cancel(self):
        self.cancels += 1


@pytest.fixture
def sharing():
    """A shared pool that has one side task in play."""
    pool, now, answers = TwoWorkers(), [0], []
    shared, tasks = SharedPool(pool, lambda: now[0]), [SideTask("fit", 10, answers.append)]
    shared.give_out(lambda: tasks.pop() if tasks else None)
    return pool, shared, now, answers


def test_play_goes_on_during_a_fit_and_its_end_does_not_call_that_off(sharing):
    pool, shared, _, answers = sharing
    shared.submit(0, "play")
    pool.results = [(0, "rows")]
    assert shared.collect() == [(0, "rows")]
    shared.cancel()
    pool.results = [(-1, "trees")]
    assert (shared.collect(), answers, pool.cancels) == ([], ["trees"], 0)
    shared.end()
    assert pool.cancels == 1


def test_a_late_side_task_is_given_to_another_worker_too(sharing):
    pool, shared, now, answers = sharing
    for now[0], tasks in [(9, ["fit"]), (10, ["fit", "fit"])]:
        shared.give_out(lambda: None)
        assert list(pool.tasks.values()) == tasks
    pool.results = [(-2, "trees"), (-1, "the same trees")]
    shared.wait()
    assert (answers, pool.withdrawn) == (["trees"], [-1])


def test_a_lost_side_task_goes_first_but_not_for_ever(sharing):
    pool, shared, _, _ = sharing
    for _ in range(7):
        pool.results = [(*pool.tasks, None)]
        shared.wait()
        shared.hold(False)
        assert not shared.has_room
        shared.give_out(lambda: None)
    pool.results = [(*pool.tasks, None)]
    with pytest.raises(RunError, match="8 workers in turn were lost"):
        shared.wait()
