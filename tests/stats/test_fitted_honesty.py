"""That luck=fitted has no bias and honest intervals, by simulation on the real engine.

The true rate is that of the real chips in a long run with another seed. A run's first blocks are
those of a shorter run, so each run also stands for the shorter ones.
"""

import json
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
from fitted_simulation import fitted_rows
from simulation import job_for, rows_of
from support import write_bot

from engine_ext.estimators.estimator import PER_BET
from tournament.execute.scheduler import Scheduler
from tournament.records.rows import Results
from tournament.stats.between_runs import BlockSeries, on_shared_deals
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Rates, Scores
from tournament.stats.stopping import look_after

# It plays more hands, and bets them, while it is ahead.
LEARNER = {
    "members": """
        lead = 0
        def hand_ended(self, result):
            self.lead += result.payouts[result.seat]
    """,
    "act": """
        if sum(card.rank for card in obs.hole) < (14 if self.lead > 0 else 19):
            return Action.fold()
        may_bet = obs.can_raise and not obs.to_call
        return Action.raise_to(obs.min_raise_to) if may_bet else Action.call()
    """,
}
# Its faults come where they cost the most, since each one folds a large pot.
FAULTY = {
    "act": """
        if obs.to_call > 20 and self.rng.random() < 0.3:
            raise ValueError
        return Action.call()
    """
}
JAM = {
    "act": """
        is_due = obs.round == 1 and obs.can_raise
        return Action.raise_to(obs.max_raise_to) if is_due else Action.call()
    """
}
TRAP = {
    "act": """
        if obs.round and obs.rank_hand().category not in ("full house", "four of a kind"):
            return Action.fold()
        return Action.call()
    """
}
BOTS = {"learner": LEARNER, "faulty": FAULTY, "jam": JAM, "trap": TRAP}
DUEL = {"bots": {"a": "tight", "b": "loose"}}
LONG, RUNS = 8192, 100
PLAIN_HANDS = {True: 1_000_000, False: 15_000_000}  # By whether a Python bot plays.


class Rate(NamedTuple):
    """In bb/100, with half of its 95% interval."""

    rate: float
    half: float


@pytest.fixture(autouse=True)
def bot_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, parts in BOTS.items():
        write_bot(tmp_path / f"{name}.py", **parts)


def rate_of(rows, info, is_watched=False):
    """The first bot's, as the standings work it out."""
    block_sums, rates = BlockSums(rows, info), Rates(info, info.candidates)
    rates.add(block_sums.scores(block_sums.by_bot), block_sums.matches)
    evidence = rates.evidence()
    return Rate(evidence.mean[0] * info.scale, evidence.half_width(is_watched)[0] * info.scale)


def as_unfitted(rows):
    """As luck=true would have scored them."""
    rows = rows.copy()
    rows["fitted"] = rows["luck"]
    return rows


def start_of(rows, hands):
    return rows[rows["hands"].cumsum() <= hands]


def true_rate(keys, hands=None):
    return _true_rate(json.dumps(keys), hands)


@cache
def _true_rate(keys, hands):
    job = job_for(**json.loads(keys), luck=False, hands=hands or PLAIN_HANDS[".py" in keys])
    return rate_of(next(rows_of(job, [10**6]))[0], job.info)


@cache
def duels(hands=LONG):
    job = job_for(**DUEL, luck="fitted", hands=hands)
    return job, [fitted_rows(job, seed) for seed in range(RUNS)]


def check(name, fitted, unfitted, truth, least_held=0.93):
    """Takes lists of the runs' rates. Gives how many hands of luck=true a fitted one is worth."""
    (rates, halves), (others, other_halves) = np.transpose(fitted), np.transpose(unfitted)
    error = np.hypot(rates.std(ddof=1) / len(rates) ** 0.5, truth.half / 1.96)
    held = np.mean((abs(rates - truth.rate) <= halves) & np.isfinite(halves))
    worth, width = others.var() / rates.var(), np.median(halves / other_halves)
    print(
        f"\n{name}, {len(rates)} runs: true {truth.rate:.1f}, bias {rates.mean() - truth.rate:+.1f}"
        f" ± {error:.1f}, {held:.1%} hold, worth {worth:.2f}, width {width:.2f}"
    )
    assert abs(rates.mean() - truth.rate) < 3 * error
    assert held >= least_held
    assert worth > 0.75
    assert width < 1.15
    return worth


def check_runs(name, runs, info, truth, **options):
    unfitted = [rate_of(as_unfitted(rows), info, info.is_watched) for rows in runs]
    fitted = [rate_of(rows, info, info.is_watched) for rows in runs]
    return check(name, fitted, unfitted, truth, **options)


def test_a_few_short_runs_agree_with_a_plain_one_and_scatter_less():
    job = job_for(**DUEL, luck="fitted", hands=1024)
    runs, truth = [fitted_rows(job, seed) for seed in range(12)], true_rate(DUEL, 400_000)
    check_runs("A few", runs, job.info, truth, least_held=0.8)
    late = np.concatenate([rows[rows["block"] >= 8] for rows in runs])
    bets = late["chips"] * 1.0 * PER_BET / job.info.unit_chips
    assert (bets - late["trial"]).var() < (bets - late["luck"]).var()


@pytest.mark.slow
@pytest.mark.parametrize("hands", [512, 2048, LONG])
def test_short_runs_and_long(hands):
    job, runs = duels()
    runs = [start_of(rows, hands) for rows in runs]
    worth = check_runs(f"{hands:,} hands", runs, job.info, true_rate(DUEL))
    assert worth > 1.5 or hands < LONG


@pytest.mark.slow
@pytest.mark.parametrize("blocks", [128, 1024, 8192])
def test_longer_runs_that_are_drawn_from_those_blocks(blocks):
    """Their tails are real, and the allowance for losses not seen yet fades as they grow."""
    (job, runs), rng, tries = duels(), np.random.default_rng(1), 2000
    pool = np.stack(runs)
    won = BlockSums(pool.ravel(), job.info).won[:, 0].reshape(pool.shape)
    count, size = pool.shape[1], job.blocks.match_size
    # A block is one from its own stage, or past the runs' end from their last.
    stages = [job.blocks.stage_of(min(block, count - 1)) for block in range(blocks)]
    means = {stage: won[:, stage].mean() for stage in set(stages)}
    rates = Rates(job.info, tries)
    for stage in stages:
        drawn = rng.choice(won[:, stage].ravel(), (1, tries)) - means[stage]
        swing = np.full_like(drawn, pool["at_risk"].max())
        rates.add(Scores(drawn, np.full_like(drawn, size), swing), np.ones(1))
    evidence = rates.evidence()
    held = np.mean(abs(evidence.mean) <= evidence.half_width(False))
    print(f"\n{blocks * size:,} hands, {tries} runs: {held:.1%} hold")
    assert 0.93 <= held < 1


CASES = {
    "unequal stacks": DUEL | {"stack": [60, 500]},
    "six seats": DUEL | {"seats": 6},
    "learner": {"bots": {"a": "learner.py", "b": "tight"}, "match_length": 64},
    "faults": {"bots": {"a": "faulty.py", "b": "loose"}, "disqualify.share": None},
    "rare large pots": {"bots": {"a": "jam.py", "b": "trap.py"}},
}


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_other_tables_and_bots(case):
    job = job_for(**CASES[case], luck="fitted", hands=1536)
    runs = [fitted_rows(job, seed) for seed in range(RUNS)]
    check_runs(case, runs, job.info, true_rate(CASES[case]))


@pytest.mark.slow
def test_a_bot_that_changes_its_style_after_the_last_fit():
    styles = DUEL, {"bots": {"a": "random", "b": "loose"}}
    job, later = (job_for(**keys, luck="fitted", hands=1024) for keys in styles)
    rates, halves = np.transpose([true_rate(keys) for keys in styles])
    runs = [fitted_rows(job, seed, later) for seed in range(RUNS)]
    check_runs("a new style", runs, job.info, Rate(rates.mean(), np.hypot(*halves) / 2))


@pytest.mark.slow
def test_a_watched_interval_holds_at_every_look():
    """So no rule for stopping could give more false verdicts than that."""
    (job, runs), truth = duels(), true_rate(DUEL).rate
    looks = [job.info.first_look]
    while looks[-1] < job.blocks.count:
        looks.append(look_after(looks[-1]))
    found = np.array([[rate_of(rows[:look], job.info, True) for look in looks] for rows in runs])
    ever_wrong = (abs(found[..., 0] - truth) > found[..., 1]).any(axis=1).mean()
    print(f"\n{len(looks)} looks: {ever_wrong:.1%} of the runs were ever wrong")
    assert ever_wrong <= 0.05


@pytest.mark.slow
def test_runs_that_stop_at_a_precision():
    """Each stops as soon as its own blocks look steady enough, which favours those that mislead."""
    job, runs = duels()
    usual = np.median([rate_of(rows[:112], job.info, is_watched=True).half for rows in runs])
    job = job_for(**DUEL, luck="fitted", hands=LONG, **{"stop.precision": float(usual)})
    runs = [Scheduler(job).accept(Results(rows, []))[0].rows for rows in runs]
    lengths = [int(rows["hands"].sum()) for rows in runs]
    print(f"\nThey stopped after {min(lengths):,} to {max(lengths):,} hands.")
    assert min(lengths) < max(lengths)
    check_runs("stop.precision", runs, job.info, true_rate(DUEL))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("other", "runs"),
    [({"bots.a.bluff": 0.15}, RUNS), ({"bots": {"a": "random", "b": "loose"}}, 3 * RUNS)],
    ids=["close", "far"],
)
def test_differences_between_runs(other, runs):
    """Where the first run is not fitted, more runs are cheap."""
    hands, keys = 2048, DUEL | other
    job = job_for(**keys, luck="fitted", hands=hands)
    seconds = [fitted_rows(job, seed) for seed in range(runs)]
    unfitted = [rows for rows, _ in rows_of(job_for(**DUEL, luck=True, hands=hands), range(runs))]

    def difference(*runs):
        series = (BlockSeries([BlockSums(rows, job.info)], job.info, ["a"]) for rows in runs)
        leads = on_shared_deals(*series)
        return Rate(100 * leads.mean[0], 100 * leads.half_width(False)[0])

    old, new = true_rate(DUEL), true_rate(keys)
    truth = Rate(new.rate - old.rate, np.hypot(old.half, new.half))
    neither = list(map(difference, unfitted, map(as_unfitted, seconds)))
    check("both fitted", list(map(difference, duels(hands)[1], seconds)), neither[:RUNS], truth)
    check("one fitted", list(map(difference, unfitted, seconds)), neither, truth)
