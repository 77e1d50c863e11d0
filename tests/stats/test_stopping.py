import polars as pl
import pytest
from support import by_bot, write_bot

from tournament import InputError, load
from tournament.execute import dispatcher
from tournament.store import ledger

FIELD = ["tight", "loose", "random", "folder"]
CLOSE = {"a": "tight", "b": {"builtin": "tight", "bet_size": 0.75}}


def half_widths(table):
    return ((table["ci_high"] - table["ci_low"]) / 2).to_list()


@pytest.mark.parametrize(("match_length", "played"), [(4, 800), (10, 2000), (1000, 2000)])
def test_a_run_that_is_too_short_to_stop_says_so_at_its_start(cli, match_length, played):
    keys = ["bots=[tight,caller]", "stop.precision=1e5", "hands=2000", "seed=1", "cluster=inline"]
    status, _, errors = cli("run", *keys, f"match_length={match_length}", "report=false", "out=a")
    assert (status, load("a").manifest["hands_played"]) == (0, played)
    note = f"Nothing stops before {200 * match_length:,} hands, so all 2,000 will be played."
    assert (note in errors) == (played == 2000)


def test_each_matchup_ends_once_its_interval_is_narrow_enough(play):
    run = play("stop.precision=30", bots=FIELD, hands=1e9)
    assert run.manifest["status"] == "complete"
    for hands, half in zip(run.matchups["hands"], half_widths(run.matchups), strict=True):
        assert half <= 30
        assert hands == 6400 or half > 29  # No look comes before block 100.
    assert run.matchups["hands"].n_unique() > 2
    means = dict(run.matchups.group_by("bot").agg(pl.mean("rate")).rows())
    assert by_bot(run, "rate") == pytest.approx(means)


@pytest.mark.parametrize(
    ("bots", "margin", "verdicts"),
    [(["tight", "loose"], 0, {"better", "worse"}), (CLOSE, 20, {"equivalent"})],
)
def test_a_matchup_ends_on_its_verdict(play, bots, margin, verdicts):
    run = play(bots=bots, hands=1e9, stop={"decided": True, "margin": margin})
    assert set(run.matchups["verdict"]) == verdicts
    assert run.manifest["hands_played"] < 1e6


def test_hands_is_the_ceiling(play):
    run = play("stop.decided=true", bots=["tight", "tight"], hands=10_000)
    assert (run.manifest["hands_played"], run.matchups["verdict"][0]) == (10_000, "undecided")


def test_at_a_larger_table_every_bots_rate_must_be_known(play):
    run = play("stop.precision=40", bots=FIELD[:3], seats=3, hands=1e9)
    assert 39 < max(half_widths(run.standings)) <= 40


@pytest.mark.parametrize(
    "words",
    [
        "stop.precision=60 bots=[tight,loose,random]",
        "format=gauntlet stop.decided=true bots=[tight,loose,tight] bots.tight_2.bluff=0.3",
        "format=race bots=[tight,loose] bots.tight.grid.value=[0.5,0.6,0.7] baseline=loose",
    ],
)
@pytest.mark.slow
def test_the_stops_do_not_depend_on_timing_or_on_resuming(cli, monkeypatch, words):
    run = ["run", *words.split(), "seed=1", "cluster=inline", "hands=20_000"]
    assert cli(*run, "out=whole")[0] == 0
    whole = load("whole")
    assert whole.matchups["hands"].n_unique() > 1
    monkeypatch.setattr(ledger, "SEGMENT_SECONDS", 0)
    monkeypatch.setattr(dispatcher, "MAX_TASK_ROWS", 37)
    assert cli(*run, "hands=7000", "out=cut")[0] == cli("resume", "cut", "hands=20_000")[0] == 0
    files = list(ledger.segments(load("cut").path).values())
    for lost in files[len(files) // 2], files[-1]:
        lost.unlink()
    assert cli("resume", "cut")[0] == cli("verify", "cut")[0] == 0
    assert load("cut").digest == whole.digest
    for table in ("standings", "comparisons", "play"):
        assert getattr(load("cut"), table).equals(getattr(whole, table))
    assert load("cut").hands.collect().equals(whole.hands.collect())


def test_no_hand_and_no_fault_past_a_stop_is_kept(play, tmp_path):
    flawed = write_bot(tmp_path / "m.py", "return 1 / 0 if obs.hole[0] == 'As' else Action.call()")
    keys = {"bots": ["tight", flawed], "match_length": 8, "record": "all"}
    run = play("stop.decided=true", hands=1e6, **keys)
    plain = play(hands=run.manifest["hands_played"], **keys)
    assert (run.digest, by_bot(run, "faults")) == (plain.digest, by_bot(plain, "faults"))
    assert run.hands.collect().equals(plain.hands.collect())


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.mostly_slow(1)
def test_the_others_still_stop_after_a_disqualification(play, tmp_path, seats):
    bots = ["tight", "caller", write_bot(tmp_path / "bad.py", "1 / 0")]
    run = play("stop.decided=true", bots=bots, seats=seats, hands=1e9, luck=False)
    assert run.standings["bot", "worst_rank"].rows() == [("tight", 1), ("caller", 2), ("bad", 3)]


def test_sampled_line_ups_cannot_stop(play):
    with pytest.raises(InputError, match="sampled from 6"):
        play("stop.decided=true", "format.max_matchups=2", bots=FIELD)
