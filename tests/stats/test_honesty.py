"""The promises about error rates, by simulation on the real engine."""

import numpy as np
import pytest
from simulation import job_for, rows_of, summary_of
from support import write_bot

from tournament.config.shipped import shipped
from tournament.config.yaml_file import read_yaml
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Rates

pytestmark = pytest.mark.slow

RUNS = 4000
LEARNING = """
    lead = 0
    def hand_ended(self, result):
        self.lead += result.payouts[result.seat]
"""
# It plays more hands, and bets them, while it is ahead.
LEARNER = """
    if sum(card.rank for card in obs.hole) < (14 if self.lead > 0 else 19):
        return Action.fold()
    return Action.raise_to(obs.min_raise_to) if obs.can_raise and not obs.to_call else Action.call()
"""


def own_rate(rows, info):
    """The first bot's, as the standings work it out."""
    block_sums, rates = BlockSums(rows, info), Rates(info, info.candidates)
    rates.add(block_sums.scores(block_sums.by_bot), block_sums.matches)
    evidence = rates.evidence()
    return evidence.mean[0] * info.scale, evidence.half_width(False)[0] * info.scale


@pytest.mark.parametrize(
    "keys",
    [
        {"bots": ["tight", "loose"], "hands": 2000},
        {"bots": ["tight", "random"], "hands": 2000},
        {"bots": ["tight", "loose"], "hands": 10_000},
        {"bots": ["tight", "loose", "random"], "seats": 6, "hands": 2000},
        {"bots": ["tight", "learner.py"], "match_length": 50, "hands": 2000},
    ],
    ids=["heads-up", "wild", "longer", "six-handed", "learner"],
)
def test_intervals_hold_the_true_rate(keys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_bot(tmp_path / "learner.py", LEARNER, members=LEARNING)
    job, found = job_for(luck=True, **keys), {True: [], False: []}
    for seed, (rows, scheduler) in enumerate(rows_of(job, range(RUNS))):
        plain = rows.copy()
        plain["luck"] = 0
        for luck, each in (True, rows), (False, plain):
            found[luck].append(own_rate(each, job.info))
        if seed == 0:
            row = summary_of(job, rows, scheduler).standings.filter(bot=job.info.bots[0])
            rate, half = found[True][0]
            assert row["rate", "ci_high"].row(0) == pytest.approx((rate, rate + half))
    # The real chips of all the runs together give it to within a sixtieth of one run's error.
    truth = np.mean([rate for rate, _ in found[False]])
    held = {}
    for luck, results in found.items():
        held[luck] = np.mean([abs(rate - truth) <= half < np.inf for rate, half in results])
        print(f"luck={luck}: {held[luck]:.1%}")
    assert min(held.values()) >= 0.93
    # In runs so short, the allowance for lost stacks adds to the 95%. It is the same with the luck
    # taken out, and so adds more there. Those intervals must still be the narrower.
    assert held[False] <= 0.995
    widths = {luck: np.median([half for _, half in results]) for luck, results in found.items()}
    assert widths[True] < widths[False]


@pytest.mark.parametrize(
    ("keys", "runs"),
    [
        ({"bots": ["random", "random"], "duplicate": False, "hands": 100_000}, 600),
        ({"bots": ["tight", "tight"], "duplicate": False, "hands": 50_000}, 400),
    ],
    ids=["random", "tight"],
)
def test_equal_bots_are_seldom_called_different_however_often_we_look(keys, runs):
    job = job_for(**keys, **{"stop.decided": True})
    stopped = np.mean(
        [not scheduler.stopper.playing.any() for _, scheduler in rows_of(job, range(runs))]
    )
    print(f"{stopped:.1%}")
    assert stopped <= 0.05


def test_the_same_holds_in_duplicate_for_bots_with_their_own_randomness(tmp_path):
    act = "return Action.call() if random.random() < 0.7 else Action.fold()"
    mine = write_bot(tmp_path / "mine.py", act, "import random")
    job = job_for(bots=[mine, mine], hands=20_000, luck=False, **{"stop.decided": True})
    stopped = np.mean(
        [not scheduler.stopper.playing.any() for _, scheduler in rows_of(job, range(200))]
    )
    print(f"{stopped:.1%}")
    assert stopped <= 0.05


def test_a_race_of_a_hundred_finds_one_near_the_best_and_does_not_flatter_it():
    tuned = read_yaml(shipped("experiment")["tune_tight"])["bots"]["tuned"]
    keys = {"bots": {"tuned": tuned}, "stop.margin": 2}
    gauntlet = job_for(format="gauntlet", hands=1_000_000, **keys)
    truth = dict(
        summary_of(gauntlet, *next(rows_of(gauntlet, [10**6]))).standings["bot", "rate"].rows()
    )
    race = job_for(format="race", hands=1_000_000, **keys)
    regrets, flattery, shares = [], [], []
    for rows, scheduler in rows_of(race, range(40)):
        winner, rate = summary_of(race, rows, scheduler).standings["bot", "rate"].row(0)
        regrets.append(max(truth.values()) - truth[winner])
        flattery.append(rate - truth[winner])
        shares.append(rows["hands"].sum() / gauntlet.length)
    print(np.mean(np.array(regrets) <= 2), np.mean(shares), max(shares), np.mean(flattery))
    assert (len(truth), max(shares) <= 0.2) == (100, True)
    assert np.mean(np.array(regrets) <= 2) >= 0.95
    assert abs(np.mean(flattery)) < 4  # The truth itself is known to about 1.
