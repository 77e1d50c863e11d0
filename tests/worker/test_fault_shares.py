"""Faults count by their share of a bot's hands."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import by_bot, write_bot

from tournament import load
from tournament.bots.fault_limits import CostlyFaults, FaultShare
from tournament.config.schema import DisqualifyConfig

QUICK = ["cluster=inline", "seed=1", "record=none", "luck=false"]
TYPO = "return Action.cal()"
# One hand in 221 is a pair of deuces.
RARE = """
    if obs.round == 0 and obs.hole[0].rank == obs.hole[1].rank == 2:
        raise KeyError("22")
    return Action.call()
"""


def test_a_bot_that_always_fails_has_no_rate_and_fails_the_check(cli, tmp_path):
    write_bot(tmp_path / "typo.py", TYPO)
    words = "format=gauntlet bots=[random,typo.py] fail_if_worse=true hands=400 match_length=8"
    status, out, err = cli("run", *QUICK, *words.split(), "out=out")
    run = load("out")
    assert (status, "disqualified: typo" in err) == (1, True)
    assert run.standings["bot", "disqualified"].rows() == [("random", False), ("typo", True)]
    assert by_bot(run, "rate")["typo"] is None
    assert run.comparisons.is_empty()
    assert ("better" in out, "typo" in run.matchups["bot"]) == (False, False)
    assert cli("verify", "out")[0] == 0


@pytest.mark.parametrize("hands", [2, 20, 10**9])
@pytest.mark.parametrize("opponent", ["folder", "raiser"])  # Against a folder it seldom decides.
def test_it_is_out_however_long_the_run(play, tmp_path, hands, opponent):
    run = play(bots=[write_bot(tmp_path / "typo.py", TYPO), opponent], hands=hands)
    last = run.standings.row(1, named=True)
    assert (last["bot"], last["disqualified"]) == ("typo", True)
    assert last["rate"] is last["ci_low"] is last["ci_high"] is None
    assert run.matchups.is_empty()
    assert run.positions.filter(bot="typo")["rate"].is_null().all()
    assert run.incidents["kind"][-1] == "disqualified"
    assert run.manifest["hands_played"] < 1000


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "keys",
    [
        {"format": "sit_and_go", "format.events": 12},
        {"format": "ring", "hands": 600, "match_length": 20},
        {"variant": "horse", "limit": "fixed", "hands": 600},
    ],
)
def test_it_is_out_in_every_format_and_the_others_are_rated(cli, play, tmp_path, keys):
    run = play(bots=[write_bot(tmp_path / "typo.py", TYPO), "caller", "random"], **keys)
    assert [bot for bot, rate in by_bot(run, "rate").items() if rate is None] == ["typo"]
    assert cli("report", run.path)[0] == cli("verify", run.path)[0] == 0


@pytest.mark.slow
def test_a_rare_fault_is_rated_in_a_long_run(play, tmp_path):
    bots = [write_bot(tmp_path / "rare.py", RARE), "raiser"]
    run = play(bots=bots, hands=260_000, luck=False, record="none", limit="fixed", max_raises=1)
    row = run.standings.filter(bot="rare").row(0, named=True)
    assert (row["disqualified"], row["hands"], row["rate"] is None) == (False, 260_000, False)
    assert row["faults"] == pytest.approx(260_000 / 221, rel=0.1)


@pytest.mark.parametrize(("share", "is_out"), [(0.5, False), (0.499, True)])
def test_the_share_is_exact_at_the_end(play, tmp_path, share, is_out):
    """It fails once in each hand on the button, which is every other one."""
    bot = write_bot(tmp_path / "m.py", "return 1 / 0 if obs.seat == obs.button else Action.fold()")
    run = play({"disqualify.share": share}, bots=[bot, "raiser"])
    assert (by_bot(run, "faults")["m"], by_bot(run, "hands")["m"]) == (100, 200)
    assert by_bot(run, "disqualified")["m"] == is_out


def test_a_count_takes_the_place_of_the_share(play, tmp_path):
    bots = [write_bot(tmp_path / "m.py", TYPO), "raiser"]
    assert not by_bot(play({"disqualify.faults": 200}, bots=bots), "disqualified")["m"]
    assert by_bot(play({"disqualify.faults": 199}, bots=bots), "disqualified")["m"]


def test_the_decisions_that_a_failed_constructor_misses_are_faults(play, tmp_path):
    members = "def __init__(self): assert self.rng.random() == Rng().random()"
    head = "from engine_ext.bindings.rng import Rng"
    run = play(bots=[write_bot(tmp_path / "m.py", TYPO, head, members), "raiser"], hands=128)
    # There are four sittings, and against a raiser one decision in each hand.
    assert (by_bot(run, "faults")["m"], by_bot(run, "disqualified")["m"]) == (4 + 128, True)


def test_the_decisions_after_a_spent_bank_are_faults(cli, play, tmp_path):
    bot = write_bot(tmp_path / "m.py", "time.sleep(1000)", "import time")
    run = play({"clock.bank": 0.05}, bots=[bot, "raiser"], hands=64)
    assert (by_bot(run, "faults")["m"], by_bot(run, "disqualified")["m"]) == (64, True)
    assert cli("verify", run.path)[0] == 0


@pytest.mark.parametrize(
    "keys",
    [
        {"hands": 10**6, "match_length": 10**5},
        {"hands": 10**6, "match_length": 10**5, "seats": 6},
        {"format": "sit_and_go", "format.events": 100},
    ],
)
def test_a_bot_that_always_times_out_does_not_finish_its_first_block(cli, play, tmp_path, keys):
    bot = write_bot(
        tmp_path / "m.py", "raise OutOfTime", "from engine_ext.bindings.values import *"
    )
    run = play(bots=[bot, "caller"], **keys)
    assert by_bot(run, "disqualified") == {"caller": False, "m": True}
    assert (run.manifest["hands_played"], by_bot(run, "faults")["m"] < 100) == (0, True)
    assert cli("resume", run.path)[0] == 0
    assert load(run.path).standings.equals(run.standings)


@pytest.mark.slow
def test_a_bot_that_rarely_times_out_is_rated(cli, play, tmp_path):
    act = RARE.replace('KeyError("22")', "OutOfTime")
    bot = write_bot(tmp_path / "m.py", act, "from engine_ext.bindings.values import OutOfTime")
    run = play(bots=[bot, "raiser"], hands=20_000, match_length=10_000, luck=False, limit="fixed")
    assert (by_bot(run, "faults")["m"] > 50, by_bot(run, "disqualified")["m"]) == (True, False)
    assert cli("verify", run.path)[0] == 0


def test_the_faults_are_shown_wherever_a_verdict_is(cli, tmp_path):
    write_bot(tmp_path / "rare.py", RARE)
    words = ["format=gauntlet", "bots=[random,rare.py]", "field=[caller]", "hands=2000"]
    _, out, _ = cli("run", "-m", *QUICK, *words, "seed=1,2", "out=out")
    faults = by_bot(load("out/0"), "faults")["rare"]
    line = f"rare raised an exception {faults} times, in 2,000 hands."
    assert line in out
    for title in "Less the baseline", "All runs":
        head, *rows = out[out.index(title) :].splitlines()[1:4]
        assert head.split()[-1] == "faults"
        assert next(row for row in rows if "rare" in row).split()[-1] == str(faults)
    page = (tmp_path / "out/0/report.html").read_text()
    assert page.index(line) < page.index("Against the baseline")
    compared = cli("compare", "out/0", "out/1")[1]
    assert (f"Faults in A:\n{line}" in compared, "Faults in B:\nrare" in compared) == (True, True)


@pytest.mark.parametrize("kind", ["exception", "timeout", "crash"])
def test_an_unlucky_start_puts_no_bot_out(kind):
    """One hand in 200 fails at each of four decisions, and does so against 50 opponents."""
    rng, out = np.random.default_rng(1), 0
    for _ in range(500):
        share = FaultShare(DisqualifyConfig())
        for block, bad_hands in enumerate(rng.binomial(64, 1 / 200, 20).tolist(), 1):
            share.add("m", kind, 50 * 4 * bad_hands)
            out += share.reason("m", 50 * 64 * block, 64 * block) is not None
    assert not out


@given(st.lists(st.integers(1, 100), max_size=60), st.randoms())
def test_a_block_that_was_finished_is_finished_again_whatever_is_known_first(hands, random):
    def gives_up(order):
        costly = CostlyFaults(DisqualifyConfig())
        return any(costly.add("m", "crash", 0, hand) for hand in order)

    in_order = sorted(hands)
    assert gives_up(in_order) == any(n > 10 + 3 * 0.1 * h + 1e-9 for n, h in enumerate(in_order, 1))
    random.shuffle(hands)
    assert gives_up(in_order) or not gives_up(hands)
