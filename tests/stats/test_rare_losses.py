"""Intervals and verdicts for bots that win small pots steadily and seldom lose a stack."""

import json
import math
import shutil
from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats
from simulation import job_for, rows, rows_of, summary_of
from support import ROOT, write_bot

from tournament import load
from tournament.execute.scheduler import Scheduler
from tournament.records.rows import NOT_COUNTED, REQUEST_COLUMNS, Results, dealt_in, joined
from tournament.stats.between_runs import BlockSeries, on_shared_deals
from tournament.stats.block_sums import BlockSums
from tournament.store.ledger import read_ledger

# It is all in on every flop, and the other calls that only with a full house or better.
JAM = """
    is_due = obs.round == 1 and obs.can_raise
    return Action.raise_to(obs.max_raise_to) if is_due else Action.call()
"""
TRAP = """
    if obs.round and obs.rank_hand().category not in ("full house", "four of a kind"):
        return Action.fold()
    return Action.call()
"""
# The same pots, but no big bet is seen until it is called: the one with the full house makes it.
STEAL = """
    is_due = obs.round == 1 and obs.can_raise and not obs.to_call
    return Action.raise_to(obs.min_raise_to) if is_due else Action.call()
"""
AMBUSH = """
    if obs.round and obs.rank_hand().category not in ("full house", "four of a kind"):
        return Action.fold()
    return Action.raise_to(obs.max_raise_to) if obs.round and obs.can_raise else Action.call()
"""
FORMATS = {
    "duel": {"bots": ["caller", "folder"]},
    "round robin": {"bots": ["caller", "folder", "random", "raiser"]},
    "gauntlet": {"format": "gauntlet", "bots": ["folder", "caller"], "field": ["random", "raiser"]},
}


@dataclass(frozen=True)
class Payoffs:
    """Made-up results. `caller` breaks even: its small pots just pay for the stacks that it loses.

    It loses them on the same deals to every opponent. All other results are noise about zero.
    """

    big_blinds: int
    rarity: int  # Deals for each stack lost.
    shows_bets: bool = True  # Or else no big bet is made but in the hands that are lost.

    def rows(self, job, requests, rng, losses=None):
        """With a number of `losses` in all, no total is left to chance."""
        stack, deals = 2 * self.big_blinds, requests["hands"] / 2
        _, firsts, block = np.unique(requests["block"], return_index=True, return_inverse=True)
        if losses is None:
            lost = rng.binomial(deals[firsts].astype(int), 1 / self.rarity)[block]
        else:
            lost = rng.multinomial(losses, deals[firsts] / deals[firsts].sum())[block]
        is_caller = requests["bots"] == job.info.bots.index("caller")
        side = is_caller[:, 0].astype(int) - is_caller[:, 1]
        noise = rng.normal(0, np.sqrt(deals))
        if losses is not None:
            by_block = noise.reshape(-1, job.info.matchups)
            noise = (by_block - by_block.mean(axis=0)).ravel()
        won = np.rint(side * (deals / self.rarity - lost) * stack + noise)
        made = np.zeros(len(requests), job.row_type)
        for column in REQUEST_COLUMNS:
            made[column] = requests[column]
        made["chips"] = np.column_stack([won, -won])
        made["at_risk"] = np.where((side != 0) & (self.shows_bets | (lost > 0)), stack, 4)
        return made

    def job(self, **keys):
        return job_for(stack=2 * self.big_blinds, **keys)

    def each_count(self, job):
        """The rows of a run for each likely number of losses, with the chance of that number."""
        requests, rng = joined(list(Scheduler(job).requests())), np.random.default_rng(1)
        counts = stats.binom(job.blocks.length // 2, 1 / self.rarity)
        for losses in range(int(counts.ppf(0.002)), int(counts.ppf(0.998)) + 1):
            yield self.rows(job, requests, rng, losses), counts.pmf(losses)

    def directed(self, job, rng):
        """The summary of a run that stops as the rules say."""
        scheduler, pieces = Scheduler(job), []
        while True:
            look = scheduler.stopper and max(scheduler.stopper.next_look, 100)
            if (requests := next(scheduler.requests(None, look), None)) is None:
                return summary_of(job, joined(pieces), scheduler)
            pieces.append(scheduler.accept(Results(self.rows(job, requests, rng), []))[0].rows)


def holds(table, truth=0):
    return bool(-math.inf < table["ci_low"].item() <= truth <= table["ci_high"].item())


def has_verdict(summary):
    said = {*summary.matchups["verdict"], *summary.comparisons["verdict"]}
    return bool(said & {"better", "worse"}) or summary.standings["best_rank"].max() > 1


def shares_of_fixed_runs(payoffs, **keys):
    """Those in which all of `caller`'s intervals hold, and those with no false verdict."""
    job, held, sound = payoffs.job(**keys), 0, 0
    for made, chance in payoffs.each_count(job):
        summary = summary_of(job, made, Scheduler(job))
        tables = summary.standings, summary.matchups, summary.comparisons
        found = [table.filter(bot="caller") for table in tables]
        held += chance * all(holds(table[0]) for table in found if len(table))
        sound += chance * (not has_verdict(summary))
    return held, sound


def share_of_comparisons(payoffs, hands):
    """Those that hold 0, between a run with the rare losses and one of noise alone."""
    job, held = payoffs.job(hands=hands, **FORMATS["duel"]), 0
    for made, chance in payoffs.each_count(job):
        quiet = made.copy()
        quiet["chips"], quiet["at_risk"] = 0, 4
        courses = [
            BlockSeries([BlockSums(each, job.info)], job.info, ["caller"]) for each in (quiet, made)
        ]
        lead = on_shared_deals(*courses)
        held += chance * (abs(lead.mean[0]) <= lead.half_width(False)[0] < math.inf)
    return held


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("payoffs", "hands"),
    [
        (Payoffs(100, 500), 1000),
        (Payoffs(1000, 2000, shows_bets=False), 4000),
        (Payoffs(1000, 2000), 22_000),
    ],
    ids=["short", "unseen bets", "long"],
)
def test_intervals_and_verdicts_hold(payoffs, hands, format):
    held, sound = shares_of_fixed_runs(payoffs, hands=hands, **FORMATS[format])
    assert held >= 0.93
    assert sound >= 0.95


@pytest.mark.parametrize("hands", [1000, 22_000])
@pytest.mark.parametrize("shows_bets", [True, False])
def test_the_difference_between_two_runs_holds(hands, shows_bets):
    assert share_of_comparisons(Payoffs(1000, 2000, shows_bets), hands) >= 0.95


@pytest.mark.parametrize("format", FORMATS)
def test_nothing_stops_for_small_pots_that_a_few_stacks_would_undo(format):
    job = (payoffs := Payoffs(1000, 2000)).job(
        hands=8000, **{"stop.decided": True}, **FORMATS[format]
    )
    scheduler = Scheduler(job)
    made = payoffs.rows(job, joined(list(scheduler.requests())), np.random.default_rng(1), losses=0)
    assert scheduler.follow(Results(made, [])) == len(made)
    assert scheduler.stopper.playing.all()


def test_a_race_does_not_drop_a_candidate_for_them():
    payoffs = Payoffs(1000, 2000)
    job = payoffs.job(hands=100_000, **FORMATS["gauntlet"] | {"format": "race"})
    scheduler = Scheduler(job)
    requests = joined(list(scheduler.requests(None, 120)))
    scheduler.accept(Results(payoffs.rows(job, requests, np.random.default_rng(1), losses=0), []))
    assert (scheduler.stopper.next_look > 100, scheduler.stopper.winner) == (True, None)


def steady(hands, at_risk, **keys):
    """The summary of a run in which `caller` wins a big blind in each hand, but for one chip."""
    job = job_for(hands=hands, **FORMATS["duel"] | keys)
    made = Payoffs(0, 1).rows(
        job, joined(list(Scheduler(job).requests())), np.random.default_rng(1)
    )
    made["chips"], made["at_risk"] = np.outer(2 * made["hands"], [1, -1]), at_risk
    return summary_of(job, made, Scheduler(job))


def half_width(summary):
    return (summary.standings["ci_high"] - summary.standings["rate"])[0]


@pytest.mark.parametrize(
    ("hands", "at_risk", "keys", "big_blinds"),
    [
        (64_000, 120, {}, 60),
        (64_000, 4, {"stack": 2000}, 2),  # No big bet in so many deals: the stack is not at risk.
        (6400, 4, {"stack": 2000}, 1000),
        (6400, 4, {"stack": [2000, 60]}, 30),
        (6400, 4, {"stack": 2_000_000}, 1000),
        (6400, 4, {"limit": "fixed"}, 2),
        (6400, 4, {"limit": "spread", "spread": [2, 10]}, 20),
        (64_000, NOT_COUNTED, {}, 100),
    ],
)
def test_with_no_loss_seen_the_interval_allows_for_as_many_as_wilsons(
    hands, at_risk, keys, big_blinds
):
    losses = hands * stats.binomtest(0, hands).proportion_ci(method="wilson").high
    summary = steady(hands, at_risk, **keys)
    assert half_width(summary) == pytest.approx(losses * big_blinds / hands * 100, rel=0.02)
    assert summary.timeline["band"][-1] == pytest.approx(losses * big_blinds, rel=0.02)


@pytest.mark.parametrize(
    ("act", "keys", "most"),
    [
        (JAM, {}, 200),  # Though it is never called.
        (JAM, {"stack": [200, 50]}, 50),
        (JAM, {"limit": "pot"}, 2 + 4),
        (STEAL, {}, 2 + 2),
        (STEAL, {"ante": 5}, 5 + 2 + 2),
        (STEAL, {"format": "ring", "seats": 2, "match_length": 4}, 2 + 2),
    ],
)
def test_the_ledger_has_the_most_that_was_bet_and_could_be_matched(tmp_path, act, keys, most):
    limp = "return Action.fold() if obs.round else Action.call()"
    bots = [write_bot(tmp_path / "a.py", act), write_bot(tmp_path / "b.py", limp)]
    assert set(rows(bots=bots, hands=128, **keys)["at_risk"]) == {most}


def test_a_run_that_did_not_count_its_bets_is_taken_to_have_risked_the_stack(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored_runs/format_3_ring", tmp_path / "run")
    assert "presumed_risk" not in json.loads((folder / "manifest.json").read_text())
    manifest = load(folder).manifest
    assert (manifest["seats"], manifest["presumed_risk"]) == (4, 40)
    assert set(next(read_ledger(folder)).rows["at_risk"]) == {NOT_COUNTED}


@pytest.mark.parametrize("keys", [{}, {"limit": "fixed"}, {"seats": 6}, {"format": "ring"}])
def test_the_allowance_is_small_beside_the_variance_of_ordinary_bots(keys):
    job = job_for(bots=["tight", "loose"], hands=96_000, max_block=1, **keys)
    made, scheduler = next(rows_of(job, [1]))
    is_tight = made["bots"] == job.info.bots.index("tight")
    won, hands = ((each * is_tight).sum(axis=1) for each in (made["chips"], dealt_in(made)))
    rates = won / hands * job.info.scale
    students = stats.t.ppf(0.975, len(rates) - 1) * stats.sem(rates)
    assert half_width(summary_of(job, made, scheduler)) == pytest.approx(students, rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("format", [*FORMATS, "compare"])
def test_they_hold_at_every_length_depth_and_rarity(format):
    found = []
    for big_blinds, rarity in (100, 500), (1000, 2000):
        for hands in 1000, 5000, 15_000, 20_000, 40_000:
            for shows_bets in (True, False) if hands / 2 / rarity <= 15 else (True,):
                payoffs = Payoffs(big_blinds, rarity, shows_bets)
                if format == "compare":
                    found.append([share_of_comparisons(payoffs, hands)] * 2)
                else:
                    found.append(shares_of_fixed_runs(payoffs, hands=hands, **FORMATS[format]))
    held, sound = np.min(found, axis=0)
    print(f"{len(found)} cases: {held:.1%} held, and {1 - sound:.1%} false at worst")
    assert held >= 0.93
    assert sound >= 0.945  # The counts that were left out, 0.4% at most, are taken as false.


@pytest.mark.slow
@pytest.mark.parametrize("format", [*FORMATS, "race"])
@pytest.mark.parametrize(
    "payoffs",
    [Payoffs(100, 500), Payoffs(1000, 2000, shows_bets=False)],
    ids=["shallow", "deep"],
)
def test_they_hold_however_often_we_look(payoffs, format):
    keys = FORMATS.get(format, FORMATS["gauntlet"] | {"format": "race"})
    job, rng = (
        payoffs.job(hands=40_000, **{"stop.decided": True}, **keys),
        np.random.default_rng(2),
    )
    summaries = [payoffs.directed(job, rng) for _ in range(100)]
    held = np.mean([holds(each.standings.filter(bot="caller")) for each in summaries])
    false = np.mean([has_verdict(each) for each in summaries])
    print(f"{held:.1%} held, and {false:.1%} false")
    assert held >= 0.93
    assert false <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize("acts", [(JAM, TRAP), (STEAL, AMBUSH)], ids=["jam", "steal"])
@pytest.mark.parametrize("stack", [200, 2000])
def test_they_hold_for_real_bots(tmp_path, acts, stack):
    bots = [write_bot(tmp_path / f"{name}.py", act) for name, act in zip("ab", acts, strict=True)]
    job = job_for(bots=bots, hands=1000, stack=stack)
    runs = list(rows_of(job, range(200)))
    # The real chips of all the runs together.
    truth = np.mean([made["chips"][:, 0].sum() / 1000 * job.info.scale for made, _ in runs])
    tables = [summary_of(job, *run).standings.filter(bot="a") for run in runs]
    held = np.mean([holds(table, truth) for table in tables])
    wrong = np.mean([t["ci_low"][0] > 0 if truth < 0 else t["ci_high"][0] < 0 for t in tables])
    print(f"of {truth:+.1f}: {held:.1%} held, and {wrong:.1%} were sure of the wrong sign")
    assert held >= 0.93
    assert wrong <= 0.025
