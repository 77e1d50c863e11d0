import os

import polars as pl
import pytest
from support import GAMES, ROOT, write, write_bot

from tournament.store.hand_schema import SCHEMA

FIELD = ["tight", "random", "caller"]


def test_all_hands_are_kept_and_add_up_to_the_standings(play):
    run = play(bots=FIELD, seats=2, hands=30_000, record="all")
    hands = pl.read_parquet(run.path / "hands")
    assert hands.schema == SCHEMA
    assert sorted(hands["hand"]) == list(range(90_000))
    won = hands.explode("bots", "payouts").group_by("bots").agg(pl.sum("payouts"))
    assert dict(won.iter_rows()) == dict(run.standings.select("bot", "chips").iter_rows())


def test_a_sample_is_the_first_2000_hands_and_recording_changes_no_result(play):
    runs = {
        record: play(bots=FIELD, hands=5000, record=record) for record in ("none", "sample", "all")
    }
    assert len({run.digest for run in runs.values()}) == 1
    none, sample, every = (run.hands.sort("hand").collect() for run in runs.values())
    assert (len(none), none.schema) == (0, SCHEMA)
    assert sample.equals(every[:2000])


def test_a_sample_leaves_out_very_long_hands_and_show_still_tells_them(play, cli):
    run = play(bots=["raiser", "raiser", "folder"], stack=2000, hands=10)
    assert run.hands.collect()["matchup"].to_list() == [0] * 10 + [1] * 10
    assert cli("show", run.path, 2)[1].count("raises to") == 999


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.mostly_slow(7)
def test_logged_and_unlogged_play_agree(play, game):
    keys = {"variant": game, "bots": ["random", "caller"], "seats": GAMES[game][-1], "hands": 2000}
    assert play(**keys, record="none").digest == play(**keys, record="all").digest


def test_chinese_keeps_its_score_table(play):
    for hand in play(variant="chinese", bots=FIELD).hands.collect().iter_rows(named=True):
        scores = hand["scores"]
        assert [sum(row) for row in scores] == hand["payouts"]
        assert all(scores[a][b] == -scores[b][a] for a in range(4) for b in range(4))


@pytest.mark.slow
@pytest.mark.parametrize("duplicate", [True, False])
def test_show_plays_an_unrecorded_hand_again(play, cli, duplicate):
    keys = {"bots": [*FIELD, ROOT / "examples/learner.py"], "seats": 3, "duplicate": duplicate}
    kept, lost = (play(**keys, hands=700, match_length=50, record=r) for r in ("all", "none"))
    for number in (0, 1234, 2799):
        assert cli("show", lost.path, number) == cli("show", kept.path, number)
        assert cli("show", lost.path, number)[1].startswith(f"Hand {number},")


def test_show_refuses_a_hand_that_was_never_played(play, cli):
    status, _, err = cli("show", play(bots=["caller", "random"]).path, 200)
    assert (status, "they run from 0 to 199" in err) == (2, True)


def test_show_never_passes_off_another_hand_as_the_one_played(play, cli, tmp_path):
    run = play(bots=[write_bot(tmp_path / "mine.py"), "raiser"], record="none")
    write_bot(run.path / "bots/mine/mine.py", "return Action.fold()")
    status, out, err = cli("show", run.path, 5)
    assert (status, out, "does not play the same" in err) == (1, "", True)


def test_showing_a_recorded_hand_runs_no_bot(play, cli, tmp_path):
    run = play(bots=[write_bot(tmp_path / "mine.py"), "raiser"])
    write(run.path / "bots/mine/mine.py", "raise RuntimeError")
    assert cli("show", run.path, 5)[0] == 0


@pytest.mark.parametrize("game", GAMES)
def test_the_playthrough_is_unchanged(play, cli, game):
    """It shows a change of rules in review. Write it anew with PLAYTHROUGHS=write."""
    stacks = {} if game == "chinese" else {"stack": [60, 25, 9]}
    run = play(variant=game, bots=["caller", "random", "loose"], seats=3, hands=60, **stacks)
    longest = run.hands.sort(-pl.col("events").list.len().cast(int), "hand").collect()["hand"][0]
    story = cli("show", run.path, longest)[1]
    path = ROOT / f"tests/playthroughs/{game}.txt"
    if os.environ.get("PLAYTHROUGHS") == "write":
        write(path, story)
    assert story == path.read_text()
