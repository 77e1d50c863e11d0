"""Each distinct error of each bot comes once in the report, with its count and its step."""

import json
import re
from collections import Counter

import pytest
from support import write_bot

from tournament.records.distinct_errors import MAX_ERRORS, OTHER_ERRORS, KnownErrors, wording_of
from tournament.store.manifest import read_manifest
from tournament.store.results import read_faults

# Against a caller it meets every street, and it always checks or calls unless it fails.
TWO_ERRORS = """
    if len(obs.board) == 3:
        raise ValueError(f"pot {obs.pot}, draw {self.rng.random()}, cards {obs.board}")
    if len(obs.board) == 5 and str(obs.board[4])[0] == "A":
        return {}[str(obs.board[4])]
    return Action.call()
"""
LENIENT = {"disqualify.share": 1000}


def errors_of(run, bot="mine"):
    return read_faults(run.path, read_manifest(run.path)).errors(bot)


def report_of(cli, run):
    assert cli("report", run.path)[0] == 0
    page = (run.path / "report.html").read_text()
    return page, json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', page)[1])["hands"]


def test_two_errors_are_counted_apart_and_marked_where_they_came(play, cli, tmp_path):
    keys = LENIENT | {"bots": [write_bot(tmp_path / "mine.py", TWO_ERRORS), "caller"]}
    boards = play(keys, record="all").hands.collect()["board"]
    run = play(keys, record="none")
    aces = sum(board[8] == "A" for board in boards)
    counts = [(error.first.message.partition(":")[0], error.count) for error in errors_of(run)]
    assert counts == [("ValueError", 200), ("KeyError", aces)]
    page, hands = report_of(cli, run)
    links = re.findall(r'<strong>(\d+) times</strong>, first in <a href="#hand-(\d+)-(\d+)"', page)
    assert [int(count) for count, _, _ in links] == [200, aces]
    for (_, number, event), name, cards in zip(links, ("Value", "Key"), (3, 5), strict=True):
        (hand,) = [hand for hand in hands if hand["hand"] == int(number)]
        (frame,) = [frame for frame in hand["frames"] if frame.get("event") == int(event)]
        assert (frame["text"], len(frame["board"])) == ("mine checks", cards)
        assert f"mine raised an exception: {name}Error" in frame["marks"][0]


def test_a_late_first_error_keeps_its_traceback(play, tmp_path):
    act = "raise (KeyError() if obs.hand_number == 150 else ValueError())"
    bots = [write_bot(tmp_path / "mine.py", act), "caller"]
    common, late = errors_of(play(LENIENT, bots=bots, hands=400, match_length=200))
    assert (common.count > 400, late.first.hand) == (True, 300)
    assert "KeyError" in late.first.traceback


@pytest.mark.slow
def test_each_of_many_faulty_entries_has_its_error(play, cli, tmp_path):
    bots = [write_bot(tmp_path / f"b{n}.py", f"raise ValueError('I am b{n}')") for n in range(24)]
    page, _ = report_of(cli, play(bots=bots, hands=4))
    assert Counter(re.findall(r"<summary>.*?I am (b\d+)", page)) == Counter(p.stem for p in bots)
    assert page.count('<a href="#hand-') == 24
    assert "21 more bots had faults." in page.partition('id="faults"')[0]


def test_a_public_page_lists_every_faulty_bot_and_a_grid_without_rates_has_no_chart(
    play, cli, tmp_path
):
    (tmp_path / "bad.py").write_text(
        "from tournament import Bot\n"
        "class Bad(Bot):\n"
        "    def __init__(self, k): pass\n"
        "    def act(self, obs): raise KeyError\n"
    )
    bad = {"file": str(tmp_path / "bad.py"), "grid": {"k": [1, 2, 3, 4]}}
    run = play(bots={"bad": bad, "a": "caller", "b": "tight"}, hands=40)
    assert run.standings["rate"].null_count() == 4
    assert "bad: k" not in report_of(cli, run)[0]
    assert cli("report", run.path, "--public", "open.html")[0] == 0
    top, _, faults = (tmp_path / "open.html").read_text().partition('id="faults"')
    assert "1 more bot had faults." in top
    assert faults.partition("</section>")[0].count("raised an exception") == 4


def test_messages_that_never_repeat_crowd_out_no_other_error(play, cli, tmp_path):
    act = """
        if obs.hand_number == 90:
            raise KeyError
        raise ValueError("".join("abcdefgh"[int(8 * self.rng.random())] for _ in range(9)))
    """
    bots = [write_bot(tmp_path / "mine.py", act), "caller"]
    run = play(LENIENT, bots=bots, hands=400, match_length=100)
    errors = errors_of(run)
    names = Counter(error.first.message.partition(":")[0] for error in errors)
    assert names == {"ValueError": 4, "KeyError": 1}
    assert sum(error.count for error in errors) == run.standings["faults"].sum()
    counts = re.findall(
        r"<li><strong>(.*?)</strong>", report_of(cli, run)[0].split('id="faults"')[1]
    )
    assert counts[0].endswith(" times, with this message or others")
    assert not any("others" in count for count in counts[1:])


def test_a_bot_has_only_so_many_errors():
    known = KnownErrors()
    names = [known.admit(f"E at mine.py:{line}\nE")[0] for line in [*range(50), 0]]
    assert (len(set(names)), names[-2:]) == (MAX_ERRORS + 1, [OTHER_ERRORS, names[0]])


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("seat 0 cannot raise to 7. Legal: fold.", "seat 1 cannot raise to -3. Legal: call.", True),
        ("KeyError: 'AsKd'", "KeyError: 'flop'", True),
        ("bad [As, Kd] at 0x7f3a: 1e-05", "bad [2c, 2d, Th] at 0x11: 0.5", True),
        ("it can't fold", "it can't raise", False),
        ("ValueError: no flop", "ValueError: no turn", False),
    ],
)  # fmt: skip
def test_messages_are_alike_but_for_their_values(one, other, are_alike):
    assert (wording_of(one) == wording_of(other)) == are_alike


@pytest.mark.slow
@pytest.mark.parametrize("length", [1, 200])
def test_errors_are_the_same_on_workers_and_after_a_resume(play, cli, tmp_path, length):
    bots = [write_bot(tmp_path / "mine.py", TWO_ERRORS), "caller"]
    keys = LENIENT | {"bots": bots, "match_length": length}
    resumed = play(keys, hands=500)
    assert cli("resume", resumed.path, "hands=1600")[0] == 0
    expected = errors_of(whole := play(keys, hands=1600))
    for run in resumed, play(keys, "cluster.workers=2", cluster="local", hands=1600):
        assert errors_of(run) == expected
        assert report_of(cli, run)[1] == report_of(cli, whole)[1]


@pytest.mark.slow
def test_a_crash_is_marked_at_its_step(play, cli, tmp_path):
    act = "return os._exit(3) if len(obs.board) == 4 and obs.hand_number == 3 else Action.call()"
    bots = [write_bot(tmp_path / "mine.py", act, "import os"), "caller"]
    run = play(bots=bots, hands=200, match_length=100, cluster="local", record="none")
    hands = report_of(cli, run)[1]
    (frame,) = [frame for hand in hands for frame in hand["frames"] if "marks" in frame]
    assert (frame["text"], len(frame["board"])) == ("mine checks", 4)
