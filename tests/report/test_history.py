"""The report's charts over a league's versions, and over training steps."""

import json
import re

import polars as pl
import pytest

from tournament.records.run_info import RunInfo
from tournament.report.history import season_words, version_cells, versions
from tournament.report.training_steps import training_steps

HISTORY = pl.DataFrame(
    [
        (1, 1, "2026-03-01T10:00:00", "ann", 1, 2, -5.0),
        (1, 1, "2026-03-01T10:00:00", "bob", 1, 1, 5.0),
        (2, 1, "2026-03-02T10:00:00", "ann", 2, 3, None),
        (2, 1, "2026-03-02T10:00:00", "bob", 1, 1, 7.0),
        (2, 1, "2026-03-02T10:00:00", "cy", 1, 2, -7.0),
        (3, 2, "2026-03-09T10:00:00", "ann", 1, 1, 3.0),
        (3, 2, "2026-03-09T10:00:00", "bob", 1, 2, -3.0),
    ],
    ["update", "season", "time", "bot", "version", "rank", "rate"],
    orient="row",
).with_columns(ci_low=pl.col("rate") - 1, ci_high=pl.col("rate") + 1)


def info_of(bots, **more):
    return RunInfo(bots=bots, matchups=1, unit="big blinds", unit_chips=2, **more)


def test_each_version_has_its_last_standing_and_a_restored_one_is_current():
    assert version_cells(versions(HISTORY, ["ann", "bob"]), info_of([]))[1:] == [
        ["ann", "1", "1 of 2", "+3.0", "+2.0 to +4.0", "2", "now"],
        ["ann", "2", "3 of 3", "", "disqualified", "1", "2026-03-02"],
    ]
    assert season_words(HISTORY) == "Season 2, 1 update, the last on 2026-03-09"


@pytest.mark.parametrize(
    ("names", "steps"),
    [
        (["net(step_9)", "net(step_101)"], [9, 101]),
        (["net(step=1,lr=0.1)", "net(step=2,lr=0.1)"], [1, 2]),
        (["ppo2_4096_steps", "ppo2_8192_steps"], [4096, 8192]),
        (["n(epoch=1-step=57-val_loss=0.31)", "n(epoch=2-step=114-val_loss=0.2)"], [57, 114]),
        (["checkpoint_000007", "checkpoint_000012"], [7, 12]),
        (["net_500k", "net_1.5M", "net_2M"], [500_000, 1_500_000, 2_000_000]),
        (["iter_5k_ema", "iter_10k_ema"], [5000, 10_000]),
        (["v2_1000", "v2_2000"], [1000, 2000]),
        (["team_1", "team_2", "team_10", "team_20"], []),
        (["tight", "tight_2", "tight_3"], []),
        (["mc(samples=100)", "mc(samples=200)"], []),
        (["t(play=0.10)", "t(play=0.20)"], []),
        (["oxygen_1", "oxygen_2", "step_5"], []),
    ],
)
def test_a_step_is_read_from_a_name(names, steps):
    found = training_steps(info_of(names), {})
    assert found["x"].to_list() == steps
    assert found["line"].n_unique() == min(len(steps), 1)


def test_a_step_is_read_from_a_file():
    grids = {"net": {f"net({n})": {"weights": f"ckpt/{n}.pt"} for n in (7, 33)}}
    entries = {"old": {"weights": "a/step_1.pt"}, "new": {"weights": "a/step_2.pt"}}
    found = training_steps(info_of(["net(33)", "net(7)", "new", "old"], grids=grids), entries)
    assert found["bot", "x"].rows() == [("net(7)", 7), ("net(33)", 33), ("old", 1), ("new", 2)]


@pytest.mark.slow
def test_checkpoints_are_drawn_in_order_with_their_intervals(play, cli):
    steps = {"a_step20": "tight", "a_step100": "loose", "b_step1": "caller", "b_step3": "random"}
    run = play(bots=steps, seats=2, hands=640)
    assert cli("report", run.path)[0] == 0
    page = (run.path / "report.html").read_text()
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    lines = {line["name"]: line for line in data["training"]}
    assert {name: line["x"] for name, line in lines.items()} == {
        "a_step*": [20, 100],
        "b_step*": [1, 3],
    }
    lows = [run.standings.filter(bot=bot)["ci_low"].item() for bot in list(steps)[:2]]
    assert lines["a_step*"]["ci_low"] == pytest.approx(lows, abs=0.006)
