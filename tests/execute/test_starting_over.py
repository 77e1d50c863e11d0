"""What a run keeps and drops when it starts over, or may not go on."""

import pytest
from support import write, write_bot
from waiting import answers, waiting_bot

from tournament import RunError, load
from tournament.execute import audit_schedule, run_loop
from tournament.store.logs import log_pieces

WORDS = "match_length=20", "cluster=inline", "out=out", "seed=1"


@pytest.fixture(autouse=True)
def _first_and_last_audits(monkeypatch):
    """These two happen however busy the machine is, and no others do."""
    monkeypatch.setattr(audit_schedule, "_SHARE", 0)


def test_the_log_has_nothing_from_the_play_that_was_dropped(play, tmp_path):
    act = """
        SEEN.append(1)
        print("asked")
        return Action.fold() if len(SEEN) % 7 == 0 else Action.call()
    """
    bots = [write_bot(tmp_path / "mine.py", act, "SEEN = []"), "caller"]
    again, apart = play(bots=bots, hands=40), play(bots=bots, hands=40, isolate=True)
    assert list(again.manifest["isolated"]) == ["mine"]
    assert (again.path / "logs/mine.log").read_text() == (apart.path / "logs/mine.log").read_text()


@pytest.mark.slow
def test_a_resumed_run_that_starts_over_still_lists_its_skipped_entries(cli, tmp_path):
    act = "SEEN.append(1)\nreturn Action.fold() if len(SEEN) > 1000 else Action.call()"
    write_bot(tmp_path / "mine.py", act, "SEEN = []")
    write(tmp_path / "broken.py", "this is no Python")
    bots = "bots=[mine.py,broken.py,caller]"
    assert cli("run", bots, "on_bad_entry=skip", "hands=40", *WORDS)[0] == 0
    skipped = load("out").manifest["skipped"]
    assert "Starting over" in cli("resume", "out", "hands=400")[2]
    assert (list(skipped), load("out").manifest["skipped"]) == (["broken"], skipped)


def test_a_run_that_may_not_go_on_is_refused_before_anything_changes(cli, tmp_path):
    cli("run", "bots=[caller,random]", "hands=40", *WORDS)
    write(tmp_path / "out" / run_loop.REFUSAL, "a file was missing.")
    files = [tmp_path / "out/manifest.json", tmp_path / "out/config.yaml"]
    before = [file.read_bytes() for file in files]
    status, _, err = cli("resume", "out", "hands=80")
    assert (status, "cannot go on: a file was missing." in err) == (2, True)
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("cluster", ["inline", pytest.param("local", marks=pytest.mark.slow)])
def test_a_run_that_stops_early_ends_with_an_audit(play, tmp_path, monkeypatch, cluster):
    def refuse(plan, findings, *_):  # Playing it all again, isolated, would take long.
        raise RunError(*findings.reasons.values())

    monkeypatch.setattr(run_loop, "start_over", refuse)
    act = "SEEN.append(1)\nreturn Action.fold() if len(SEEN) > 1000 else Action.call()"
    bots = [write_bot(tmp_path / "mine.py", act, "SEEN = []"), "caller"]
    with pytest.raises(RunError, match="keeps something outside `self`"):
        play(bots=bots, hands=10**6, cluster=cluster, **{"stop.decided": True})


def test_the_closing_audit_adds_nothing_to_a_log(play, tmp_path):
    members = "def hand_ended(self, result): print('ended')"
    bots = [write_bot(tmp_path / "mine.py", "return Action.fold()", members=members), "raiser"]
    run = play(bots=bots, hands=100_000, match_length=20, max_log="1MB", **{"stop.decided": True})
    places = [place for place, _ in log_pieces(run.path / "logs/mine.log")]
    assert (run.manifest["isolated"], run.manifest["hands_played"] < 100_000) == ({}, True)
    assert len(places) == len(set(places)) >= run.manifest["hands_played"]


@pytest.mark.slow
def test_other_bots_are_audited_before_a_waiting_one_is_asked(tmp_path, play):
    act = "Mine.calls += 1\nreturn Action.fold() if Mine.calls % 3 else Action.call()"
    other = write_bot(tmp_path / "other/other.py", act, members="calls = 0")
    run = play(bots=[waiting_bot(tmp_path), str(other)], hands=8)
    assert list(run.config["isolated"]) == ["other"]
    assert set(answers(tmp_path).values()) == {1}
