"""Gauntlets, grids and races."""

import numpy as np
import polars as pl
import pytest
from scipy import stats
from simulation import job_for, rows_of
from support import by_bot, write, write_bot

from tournament import InputError, load

RULE = "return Action.call() if obs.hole[0].rank >= self.least else Action.fold()"
SETTINGS = "def __init__(self, least: int = 2, note='x'): self.least = least"


def test_the_difference_from_the_baseline_is_a_paired_t_interval_with_room_for_lost_stacks(play):
    run = play(format="gauntlet", bots=["tight", "loose"], field=["caller", "random"], hands=3200)
    blocks = pl.read_parquet(run.path / "blocks")
    loose, tight = blocks["chips"].arr.first().to_numpy().reshape(50, 2, 2).sum(axis=2).T / 2.56
    low, high = stats.ttest_rel(loose, tight).confidence_interval()
    # A stack lost to both of the field moves a rate by 100 big blinds in 3,200 hands.
    unseen = stats.t.ppf(0.975, 49) * stats.norm.ppf(0.975) * 100 / 32
    expected = (low + high) / 2 + np.hypot((high - low) / 2, unseen) * np.array([-1, 1])
    row = run.comparisons.row(0, named=True)
    assert (row["bot"], row["baseline"], len(run.comparisons)) == ("loose", "tight", 1)
    assert (row["ci_low"], row["ci_high"]) == pytest.approx(expected)
    assert row["difference"] == pytest.approx(np.mean(loose - tight))


def test_a_candidate_gets_the_result_of_meeting_each_of_the_field_alone(play):
    run = play(format="gauntlet", bots=["tight", "random"], field=["tight", "caller"], hands=640)
    assert set(run.standings["bot"]) == {"tight", "random"}
    assert len(run.matchups) == 4
    for bot, opponent, chips in run.matchups["bot", "opponent", "chips"].rows():
        assert by_bot(play(bots={"a": bot, "b": opponent}, hands=640), "chips")["a"] == chips


@pytest.mark.parametrize("most", [None, 1])
def test_at_larger_tables_all_candidates_meet_the_same_line_ups(play, most):
    field = ["tight", "loose", "caller", "folder"]
    run = play(
        format={"name": "gauntlet", "max_matchups": most},
        bots=["random"] * 2,
        field=field,
        seats=3,
        hands=960,
    )
    assert run.manifest["matchups"] == (4 if most else 12)
    assert run.standings["chips"].n_unique() == run.matchups["hands"].n_unique() == 1
    assert run.comparisons["difference", "verdict"].rows() == [(0, "undecided")]


def test_a_setting_of_a_candidate_leaves_the_field_as_it_is(play):
    config = play(
        "format=gauntlet", "bots=[tight]", "bots.tight.bluff=0.5", "field.loose.bluff=0"
    ).config
    assert [
        config[a][b]["bluff"]
        for a, b in [("bots", "tight"), ("field", "tight"), ("field", "loose")]
    ] == [0.5, 0.1, 0]


def test_a_round_robin_takes_a_baseline_too(play):
    run = play(bots=["tight", "loose", "caller"], baseline="loose", hands=5000)
    rates = by_bot(run, "rate")
    assert dict(run.comparisons["bot", "difference"].rows()) == pytest.approx(
        {bot: rates[bot] - rates["loose"] for bot in ("tight", "caller")}
    )


@pytest.mark.parametrize(("baseline", "status"), [("tight", 1), ("caller", 0)])
def test_the_exit_status_can_fail_on_a_worse_candidate(cli, baseline, status):
    words = [
        "run",
        "format=gauntlet",
        "bots=[tight,caller]",
        "hands=5000",
        "seed=1",
        "cluster=inline",
    ]
    assert cli(*words, f"baseline={baseline}")[0] == 0
    result = cli(*words, f"baseline={baseline}", "fail_if_worse=true", "out=out")
    assert (result[0], "error: worse than tight: caller." in result[2]) == (status, bool(status))
    assert (load("out").manifest["status"], cli("resume", "out")[0]) == ("complete", status)


def test_a_disqualified_candidate_fails_too_and_one_of_the_field_is_left_out(cli, tmp_path):
    write_bot(tmp_path / "bad.py", "1 / 0")
    words = ["run", "format=gauntlet", "hands=5000", "seed=1", "cluster=inline", "luck=false"]
    assert "error: disqualified: bad" in cli(*words, "bots=[tight,bad.py]", "fail_if_worse=true")[2]
    out = cli(*words, "bots=[tight,loose]", "field=[caller,bad.py]", "out=a")[1]
    cli(*words, "bots=[tight,loose]", "field=[caller]", "out=b")
    assert "bad raised an exception" in out
    assert load("a").comparisons.equals(load("b").comparisons)


def test_a_grid_makes_a_candidate_of_each_combination_and_is_saved_whole(play, tmp_path):
    write_bot(tmp_path / "rule.py", RULE, members=SETTINGS)
    config = """
        format: gauntlet
        bots:
          mine: {file: rule.py, grid: {least: [5, 1e1], note: [a.txt, b.txt]}}
          old: {file: rule.py, least: 10}
        field: [old, tight]
        baseline: old
    """
    for name in ("a.txt", "b.txt"):
        write(tmp_path / name, name)
    run = play(write(tmp_path / "grid.yaml", config))
    chips = by_bot(run, "chips")
    assert set(chips) == {"old", *(f"mine(least={n},note={c}.txt)" for n in (5, 10) for c in "ab")}
    assert chips["mine(least=10,note=b.txt)"] == chips["old"] != chips["mine(least=5,note=b.txt)"]
    assert run.config["bots"]["mine"]["files"] == ["a.txt", "b.txt"]
    (tmp_path / "rule.py").unlink()
    assert play(run.path / "config.yaml").standings.equals(run.standings)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("field=[tight]", "field needs format=gauntlet"),
        ("format=gauntlet field=[]", "field is empty"),
        ("format=gauntlet field.tight.bluf=1", "Did you mean 'bluff'"),
        ("format=gauntlet baseline=tigth", "Did you mean 'tight'"),
        ("fail_if_worse=true", "needs a baseline"),
        ("format=race bots=[tight]", "two or more"),
        ("format=race hands=100", "Raise hands to 1,280"),
        ("bots.tight.grid.play=0.1", "must be a list"),
        ("bots.tight.grid.play=[0.1,2]", "from 0 to 1"),
        ("bots.tight.grid.play=[0.1,0.1]", "a value twice"),
        ("bots.tight.grid.builtin=[tight,loose]", "only the bot's settings"),
        (
            f"bots.equity.grid={{samples:{list(range(1, 301))},bluff:[0,1]}}".replace(" ", ""),
            "600 bots",
        ),
        ("stop.precision=0", "stop.precision must be"),
        ("stop=true", "Set stop.precision"),
    ],
)
def test_what_makes_no_sense_is_refused(play, words, cause):
    hands = {"hands": 100} if "hands" in words else {}
    with pytest.raises(InputError, match=cause):
        play(*words.split(), **hands)


def test_a_race_rates_its_winner_on_deals_that_it_was_not_picked_on(play):
    run = play(
        format="race",
        bots=["caller", "tight", "random", "loose"],
        field=["loose"],
        baseline="caller",
        hands=1e6,
    )
    blocks = pl.read_parquet(run.path / "blocks").with_columns(pl.col("bots", "chips").arr.first())
    caller, loose, random, tight = (blocks.filter(bots=index) for index in range(4))
    fresh = tight.filter(pl.col("block") > max(loose["block"].max(), random["block"].max()))
    assert run.standings["bot", "hands", "chips"].row(0) == (
        "tight",
        fresh["hands"].sum(),
        fresh["chips"].sum(),
    )
    assert (run.manifest["winner"], run.manifest["hands_played"] < 200_000) == ("tight", True)
    lead = fresh["chips"].sum() - caller.tail(len(fresh))["chips"].sum()
    assert run.comparisons["bot", "difference", "verdict"].row(0) == (
        "tight",
        pytest.approx(lead * 50 / fresh["hands"].sum()),
        "better",
    )


def test_a_race_of_a_hundred_that_cannot_be_told_apart_still_takes_a_fifth():
    same = {"builtin": "tight", "grid": {"caution": [0.25 + n / 1e9 for n in range(100)]}}
    job = job_for(format="race", bots={"same": same}, field=["folder"], hands=20_000)
    rows, scheduler = next(rows_of(job, [1]))
    assert (rows["hands"].sum() <= job.length / 5, scheduler.stopper.cut) == (True, 99)


def test_a_disqualified_leader_does_not_win_the_race(play, tmp_path):
    bots = ["raiser", "random", write_bot(tmp_path / "bad.py", "1 / 0")]
    run = play(format="race", bots=bots, field=["tight"], hands=5000)
    assert run.standings["bot"].to_list() == ["random", "raiser", "bad"]
    assert run.manifest["winner"] == "random"


def test_the_runner_up_is_confirmed_if_the_winner_is_disqualified(play, tmp_path):
    act = "return 1 / 0 if next(CALLS) > 9000 else Action.call()"
    late = write_bot(tmp_path / "late.py", act, "import itertools; CALLS = itertools.count()")
    run = play(
        format="race",
        bots=[late, "folder"],
        field=["raiser"],
        limit="fixed",
        hands=9000,
        match_length=8,
        luck=False,
    )
    first = run.standings.row(0, named=True)
    assert (run.manifest["winner"], first["bot"]) == ("folder", "folder")
    assert run.manifest["confirmed_from"] > 110
    assert first["hands"] > 1600


@pytest.mark.parametrize(
    "words",
    [
        "field=[bad.py]",
        "bots=[tight,loose] match_length=1000",
        "format=round_robin baseline=tight hands=100",
    ],
)
def test_the_exit_status_fails_if_nothing_was_measured(cli, tmp_path, words):
    write_bot(tmp_path / "bad.py", "1 / 0")
    run = ["run", "format=gauntlet", "bots=[tight,loose]", "hands=5000", "seed=1", "cluster=inline"]
    status, _, err = cli(*run, *words.split(), "disqualify.faults=0", "fail_if_worse=true")
    assert (status, "too few hands to set against tight: loose" in err) == (1, True)


def test_a_change_that_plays_alike_passes_and_is_said_to(cli):
    words = ["format=gauntlet", "bots=[tight,tight]", "hands=5000", "stop.decided=true"]
    status, out, _ = cli("run", *words, "cluster=inline", "fail_if_worse=true")
    assert (status, "tight_2 came out as tight did" in out, "hands=MORE" in out) == (0, True, True)


def test_candidates_that_stopped_at_different_times_are_ranked_as_their_verdicts_say(play):
    grid = "bots.tight.grid.bluff=[0.1,0,0.2,0.3]"
    run = play("format=gauntlet", "bots=[tight]", grid, "stop.decided=true", hands=3e5, seed=13)
    ranks, rates = by_bot(run, "rank"), by_bot(run, "rate")
    assert sorted(ranks, key=ranks.get) != sorted(rates, key=rates.get, reverse=True)
    for bot, baseline, verdict in run.comparisons["bot", "baseline", "verdict"].rows():
        assert verdict == ("better" if ranks[bot] < ranks[baseline] else "worse")


def test_a_baseline_that_wins_the_race_is_still_compared(play):
    run = play(format="race", bots=["tight", "caller"], baseline="tight", hands=20_000)
    assert run.comparisons["bot", "verdict", "hands"].rows() == [("caller", "worse", 12_800)]


def test_a_value_for_a_swept_setting_takes_it_out_of_the_grid(play):
    first = play("bots=[tight]", "bots.tight.grid={play:[0.1,0.2],bluff:[0,1]}")
    run = play(first.path / "config.yaml", "bots.tight.play=0.9")
    assert set(run.standings["bot"]) == {"tight(bluff=0)", "tight(bluff=1)"}
    assert run.config["bots"]["tight"]["play"] == 0.9
