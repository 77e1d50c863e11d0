"""Intervals and stops at the sizes of a run with a waiting bot, by simulation.

Such a run's matches are independent, so one long series of them is cut into many runs, which are
judged side by side. A run with `stop` counts as wrong if its interval misses at any look, which
bounds both its false verdicts and its misses where it stops.
"""

from dataclasses import replace

import numpy as np
import pytest
from simulation import job_for, rows_of, summary_of
from support import write_bot

from tournament.config.schema import WAITING_DEFAULTS
from tournament.execute.scheduler import Scheduler
from tournament.planning.plan import make_plan
from tournament.records.rows import REQUEST_COLUMNS, Results, joined
from tournament.stats.block_sums import BlockSums
from tournament.stats.rates import Rates, Scores, paired
from tournament.stats.stopping import look_after

LEARNS = "def hand_ended(self, result): pass"
LONGEST = 2000  # Hands, with `stop`.


@pytest.fixture
def waiting_plan(tmp_path):
    """The plan of a run in which a waiting bot meets some others."""

    def waiting_plan(others=("loose",), members="", **keys):
        file = write_bot(tmp_path / "slow.py", members=members)
        slow = {"slow": {"file": str(file), "resources": {"concurrency": 4}}}
        return make_plan(None, {"bots": [slow, *others], "seed": 1} | keys)

    return waiting_plan


def by_look(job, length, scores):
    """The evidence at each look of the runs, and at their end. `scores` are by match and run."""
    size = job.blocks.match_size
    blocks = replace(job.blocks, length=length // size * size)
    rates = Rates(job.info, scores.won.shape[1], top_prize=job.info.top_prize)
    look = look_after(0)
    for block in range(blocks.count):
        part = scores[blocks.start(block) // size : blocks.start(block + 1) // size]
        sums = (each.sum(axis=0, keepdims=True) for each in (part.won, part.trials))
        rates.add(Scores(*sums, part.swing.max(axis=0)[None]), np.array([len(part.won)]))
        if block + 1 in (look, blocks.count):
            look = look_after(look)
            yield rates.evidence()


def share_held(job, length, scores, truth):
    *_, evidence = by_look(job, length, scores)
    half = evidence.half_width(False)
    return np.mean((abs(evidence.mean - truth) <= half) & np.isfinite(half))


def share_ever_wrong(job, length, scores, truth):
    looks = [each for each in by_look(job, length, scores) if each.may_stop.any()]
    assert looks
    misses = [abs(each.mean - truth) > each.half_width(True) for each in looks]
    return np.any(misses, axis=0).mean()


def as_runs(scores, matches):
    runs = len(scores.won) // matches
    parts = scores.won, scores.trials, scores.swing
    return Scores(*(part[: runs * matches].reshape(runs, matches).T for part in parts))


def played_by_builtin_bots(plan, others, keys, length):
    """`tight` stands in for the waiting bot. Gives its scores by match, and its true rate."""
    values = vars(plan.config) | {"luck": plan.config.luck or None, "hands": None}
    kept = {key: values[key] for key in [*WAITING_DEFAULTS, "luck"] if values.get(key) is not None}
    kept |= {"max_block": 1, plan.job.info.length_key: length}
    job = job_for(bots=["tight", *others], **keys | kept)
    rows, tight = next(rows_of(job, [1]))[0], job.info.bots.index("tight")
    sums = BlockSums(rows, plan.job.info)
    scores = sums.scores(sums.by_bot)
    real = scores.won if plan.job.info.format.rates_prizes else sums.by_bot(rows["chips"])
    return scores[:, tight], real[:, tight].sum() / scores.trials[:, tight].sum()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("others", "members", "keys"),
    [
        (["loose"], "", {}),
        (["random"], "", {}),
        (["loose"], "", {"limit": "fixed"}),
        (["loose"], LEARNS, {"limit": "fixed"}),
        (["loose", "random"], "", {"seats": 6}),
        (["loose"], LEARNS, {"seats": 10}),
        (["loose"], "", {"format": "ring"}),
        (["loose"], "", {"variant": "horse"}),
    ],
    ids=["heads-up", "wild", "fixed", "long matches", "six", "ten", "ring", "mix"],
)
def test_they_hold_for_real_hands(waiting_plan, others, members, keys):
    plan = waiting_plan(others, members, **keys)
    job, size = plan.job, plan.job.blocks.match_size
    scores, truth = played_by_builtin_bots(plan, others, keys, 200 * LONGEST)
    held = [share_held(job, n, as_runs(scores, n // size), truth) for n in (200, 1000)]
    wrong = share_ever_wrong(job, LONGEST, as_runs(scores, LONGEST // size), truth)
    print(f"{held[0]:.1%} and {held[1]:.1%} held, and {wrong:.1%} were ever wrong")
    assert min(held) >= 0.93
    assert wrong <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"format": "sit_and_go", "seats": 2},
        {"format": "sit_and_go"},
        {"format": "multi_table", "format.entrants": 27},
    ],
    ids=["heads-up", "one table", "three tables"],
)
def test_they_hold_for_real_events(waiting_plan, keys):
    plan = waiting_plan(**keys)
    scores, truth = played_by_builtin_bots(plan, ["loose"], keys, 200 * 60)
    events = plan.job.blocks.length
    held = share_held(plan.job, events, as_runs(scores, events), truth)
    wrong = share_ever_wrong(plan.job, 60, as_runs(scores, 60), truth)
    print(f"{held:.1%} held over {events} events, and {wrong:.1%} were ever wrong")
    assert held >= 0.93
    assert wrong <= 0.05


def rare_losses(rng, job, pot, rarity):
    """Scores by match and run. Small pots just pay for a big one, and no other big bet is made."""
    size = job.blocks.match_size
    shape = LONGEST // size, 1000
    lost = rng.binomial(size, 1 / rarity, shape)
    won = (size / rarity - lost) * pot + rng.normal(0, np.sqrt(size), shape)
    return Scores(won, np.full(shape, float(size)), np.where(lost, float(pot), 4.0))


# In fixed-limit hold'em, four bets in each round come to 4 * (2 + 2 + 4 + 4) chips.
@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("members", [LEARNS, ""], ids=["learns", "plain"])
@pytest.mark.parametrize(
    ("keys", "pot"),
    [({"limit": "fixed"}, 48), ({}, 200), ({"stack": 2000}, 2000)],
    ids=["fixed", "shallow", "deep"],
)
def test_they_hold_when_big_pots_are_rare(waiting_plan, keys, pot, members):
    job, rng = waiting_plan(members=members, **keys).job, np.random.default_rng(1)
    held, wrong = [], []
    for rarity in (10, 30, 100, 500, 2000):
        own, other = (rare_losses(rng, job, pot, rarity) for _ in range(2))
        # A gauntlet's candidates have different deals. At worst, one loses such pots and one wins.
        for scores in (own, paired(own, replace(other, won=-other.won))):
            held += [share_held(job, hands, scores, 0) for hands in (200, 1000)]
            wrong.append(share_ever_wrong(job, LONGEST, scores, 0))
    print(f"{min(held):.1%} held, and {max(wrong):.1%} were ever wrong, at worst")
    assert min(held) >= 0.93
    assert max(wrong) <= 0.05


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("format", ["round_robin", "gauntlet", "race"])
@pytest.mark.parametrize(
    ("members", "seats"), [(LEARNS, 2), ("", 10), (LEARNS, 7)], ids=["2", "10", "7"]
)
def test_a_plain_difference_is_ruled_on_by_1000_hands(waiting_plan, members, seats, format):
    keys = {"format": format, "seats": seats, "hands": 8000, "stop.decided": True}
    field = {} if format == "round_robin" else {"field": ["tight"]}
    job = waiting_plan(members=members, **keys, **field).job
    scheduler, rng = Scheduler(job), np.random.default_rng(1)
    requests = joined(list(scheduler.requests(None, job.blocks.holding(1000))))
    made = np.zeros(len(requests), job.row_type)
    for column in REQUEST_COLUMNS:
        made[column] = requests[column]
    chips = (
        np.where(requests["bots"] == job.info.bots.index("slow"), 100, -10)
        * requests["hands"][:, None]
    )
    made["chips"] = chips + rng.integers(-20, 20, chips.shape)
    taken = scheduler.accept(Results(made, []))[0].rows
    assert scheduler.stopper.winner == "slow" or not scheduler.stopper.playing.any()
    assert summary_of(job, taken, scheduler).standings["bot"][0] == "slow"


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("keys", "chips"),
    [
        ({}, 4 * (2 + 2 + 4 + 4)),
        ({"stack": 30}, 30),
        ({"variant": "stud7", "max_raises": 1}, 1 + 2 * (2 + 4 + 4 + 4 + 4)),
        ({"variant": "rollover"}, 200),
    ],
)
def test_at_fixed_limit_a_hand_is_taken_to_risk_the_cap_of_each_round(waiting_plan, keys, chips):
    assert waiting_plan(limit="fixed", **keys).job.info.presumed_risk == chips
