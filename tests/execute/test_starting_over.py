"""What a run keeps and drops when it starts over, or may not go on."""

from support import write, write_bot

from tournament import load
from tournament.execute.run_loop import REFUSAL

WORDS = "match_length=20", "cluster=inline", "out=out", "seed=1"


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


def test_a_resumed_run_that_starts_over_still_lists_its_skipped_entries(cli, tmp_path):
    act = "SEEN.append(1)\nreturn Action.fold() if len(SEEN) > 4000 else Action.call()"
    write_bot(tmp_path / "mine.py", act, "SEEN = []")
    write(tmp_path / "broken.py", "this is no Python")
    bots = "bots=[mine.py,broken.py,caller]"
    assert cli("run", bots, "on_bad_entry=skip", "hands=40", *WORDS)[0] == 0
    skipped = load("out").manifest["skipped"]
    assert "Starting over" in cli("resume", "out", "hands=2000")[2]
    assert (list(skipped), load("out").manifest["skipped"]) == (["broken"], skipped)


def test_a_run_that_may_not_go_on_is_refused_before_anything_changes(cli, tmp_path):
    cli("run", "bots=[caller,random]", "hands=40", *WORDS)
    write(tmp_path / "out" / REFUSAL, "a file was missing.")
    files = [tmp_path / "out/manifest.json", tmp_path / "out/config.yaml"]
    before = [file.read_bytes() for file in files]
    status, _, err = cli("resume", "out", "hands=80")
    assert (status, "cannot go on: a file was missing." in err) == (2, True)
    assert [file.read_bytes() for file in files] == before
