"""No bot gains from having met a deal before, or changes another bot's play."""

import json
import random
import re
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import by_bot, write, write_bot

from tournament import RunError, load
from tournament.bots.randomness import fixed_globals, hand_globals_to, seed_globals

LENGTH = {"hands": 160, "match_length": 20}
HEAD = """
    import functools, inspect, json, pathlib
    NOTES, FILE = {}, pathlib.Path(__file__).with_name("notes" + ".json")
    BY_FRAME = pathlib.Path(inspect.getfile(inspect.currentframe())).with_name("n")
    @functools.cache
    def cached(): return {}
"""
PLACES = {
    "self": "{}",
    "class": "type(self).shared",
    "module": "NOTES",
    "cache": "cached()",
    "file": "json.loads(FILE.read_text()) if FILE.exists() else {}",
    "working folder": "json.load(open('n')) if pathlib.Path('n').exists() else {}",
    "frame": "json.loads(BY_FRAME.read_text()) if BY_FRAME.exists() else {}",
    "last seating": "dict(type(self).shared)",
}
SAVING = {
    "file": "FILE.write_text(json.dumps(self.notes))",
    "working folder": "pathlib.Path('n').write_text(json.dumps(self.notes))",
    "frame": "BY_FRAME.write_text(json.dumps(self.notes))",
    "last seating": "type(self).shared = self.own",
}


def learner(path, place):
    """It bets on a flop where it has seen the other seat lose, and folds where that seat won."""
    members = f"""
        shared = {{}}
        def __init__(self):
            self.notes, self.own = {PLACES[place]}, {{}}
        def hand_ended(self, result):
            flop = "".join(result.board[:3])
            self.notes[flop] = self.own[flop] = [result.seat, result.payouts[result.seat]]
            {SAVING.get(place, "")}
    """
    act = """
        seat, won = self.notes.get("".join(obs.board[:3]), (0, 0)) if obs.board else (0, 0)
        if won and (won > 0) == (seat == obs.seat) and obs.can_raise:
            return Action.raise_to(obs.max_raise_to)
        return Action.call()
    """
    return write_bot(path, act, HEAD, members)


@pytest.mark.mostly_slow(3)
@pytest.mark.parametrize("place", PLACES)
def test_notes_from_another_seating_earn_nothing(play, tmp_path, place):
    run = play(bots=[learner(tmp_path / "own/mine.py", place), "caller"], **LENGTH)
    # It meets no flop twice in one life, so it only ever calls.
    assert run.digest == play(bots={"mine": "caller", "caller": "caller"}, **LENGTH).digest
    assert list(run.manifest["isolated"]) == ([] if place == "self" else ["mine"])
    assert all("outside `self`" in why for why in run.manifest["isolated"].values())
    files = [*(tmp_path / "own").iterdir(), *(run.path / "bots/mine").iterdir()]
    assert [file.name for file in files] == ["mine.py"] * 2


def test_the_output_says_which_bot_and_why_and_the_folder_repeats(cli, tmp_path):
    learner(tmp_path / "mine.py", "file")
    words = "bots=[mine.py,caller]", "hands=80", "match_length=20", "cluster=inline"
    status, out, err = cli("run", *words, "out=out", "seed=1")
    assert (status, "Starting over, with mine isolated" in err) == (0, True)
    assert "mine played each seating in a fresh process, since it keeps something" in out
    assert cli("verify", "out")[0] == 0
    assert "Starting over" not in cli("run", "out/config.yaml", "out=again")[2]
    assert load("again").digest == load("out").digest
    assert not list(tmp_path.rglob("notes.json"))


@pytest.mark.slow
def test_notes_that_count_only_late_in_a_run_are_found_in_its_last_block(play, tmp_path):
    act = "SEEN.append(1)\nreturn Action.fold() if len(SEEN) > 4000 else Action.call()"
    run = play(bots=[write_bot(tmp_path / "mine.py", act, "SEEN = []"), "caller"], hands=2000)
    assert (by_bot(run, "chips")["mine"], list(run.manifest["isolated"])) == (0, ["mine"])


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("keys", [{"format": "ring"}, {"format": "sit_and_go", "format.events": 4}])
def test_notes_are_found_where_stacks_carry_over(play, tmp_path, keys):
    act = "SEEN.append(1)\nreturn Action.fold() if len(SEEN) % 7 == 0 else Action.call()"
    bots = [write_bot(tmp_path / "mine.py", act, "SEEN = []"), "tight"]
    first, second = play(bots=bots, seats=2, **keys), play(bots=bots, seats=2, **keys, isolate=True)
    assert (list(first.manifest["isolated"]), first.digest) == (["mine"], second.digest)


@pytest.mark.slow
def test_an_event_too_large_to_isolate_stops_and_names_the_bot(play, tmp_path):
    act = "SEEN.append(1)\nreturn Action.fold() if len(SEEN) % 3 == 0 else Action.call()"
    bots = [write_bot(tmp_path / "mine.py", act, "SEEN = []"), "raiser"]
    with pytest.raises(RunError, match="mine needs a process for each of its entrants"):
        play(bots=bots, format="multi_table", **{"format.entrants": 500, "format.events": 2})


@pytest.mark.parametrize(
    "keys",
    [
        {"variant": "craps", "seats": 3},
        {"variant": "chinese"},
        {"variant": "chameleon", "format": "ring", "seats": 3},
        {"variant": "stud7", "format": "sit_and_go", "format.events": 2},
    ],
)
def test_a_bot_that_keeps_to_itself_is_never_isolated(play, tmp_path, keys):
    members = """
        hands = 0
        def hand_ended(self, result): self.hands += result.payouts[result.seat] > 0
        def choose_seat(self, lobby): return None
    """
    act = """
        obs.sample_hand()
        is_bold = obs.can_raise and obs.equity(5) + self.rng.random() > 1 + self.hands % 2
        return Action.raise_to(obs.min_raise_to) if is_bold else Action.call()
    """
    run = play(bots=[write_bot(tmp_path / "m.py", act, members=members), "tight"], **keys)
    assert (run.manifest["isolated"], len(run.incidents)) == ({}, 0)


def test_a_cache_that_changes_no_answer_is_left_in_peace(play, tmp_path):
    head = "import functools\n@functools.cache\ndef is_good(card): return card.rank > 9"
    act = "return Action.call() if is_good(obs.hole[0]) else Action.fold()"
    assert play(bots=[write_bot(tmp_path / "m.py", act, head), "tight"]).manifest["isolated"] == {}


@pytest.mark.slow
def test_two_entries_that_share_a_library_each_play_by_their_own_setting(
    play, tmp_path, monkeypatch, request
):
    write(tmp_path / "site/class_kit.py", "MOVE = None")
    monkeypatch.syspath_prepend(tmp_path / "site")
    request.addfinalizer(lambda: sys.modules.pop("class_kit"))
    act = "return getattr(Action, class_kit.MOVE)()"
    bots = [
        write_bot(
            tmp_path / name / f"{name}.py", act, f"import class_kit; class_kit.MOVE = {move!r}"
        )
        for name, move in (("caller", "call"), ("folder", "fold"))
    ]
    run = play(bots=bots)
    assert run.digest == play(bots=["caller", "folder"]).digest
    assert run.manifest["isolated"] == {"caller": "another bot changes a library that it uses"}


def test_two_entries_of_one_file_do_not_share_its_class(play, tmp_path):
    members = "def __init__(self, move): type(self).move = move"
    file = write_bot(tmp_path / "m.py", "return getattr(Action, self.move)()", members=members)
    bots = {"a": {"file": file, "move": "call"}, "b": {"file": file, "move": "fold"}}
    assert play(bots=bots).digest == play(bots=["caller", "folder"]).digest


@pytest.mark.slow
@pytest.mark.parametrize("module", ["random", "numpy.random"])
def test_a_bot_that_seeds_a_global_generator_leaves_its_opponents_alone(play, tmp_path, module):
    head = f"import {module} as r"
    coin = write_bot(
        tmp_path / "coin.py", "return Action.fold() if r.random() < 0.5 else Action.call()", head
    )
    runs = [
        play(
            bots=[
                coin,
                write_bot(tmp_path / f"{n}/other.py", f"{deed}\nreturn Action.call()", head),
            ]
        )
        for n, deed in enumerate(["r.seed(1)", "r.seed(2); r.random()"])
    ]
    assert runs[0].digest == runs[1].digest
    assert (runs[0].config["own_generators"], runs[0].manifest["isolated"]) == (True, {})


def test_one_user_of_the_global_generators_needs_nothing(play, tmp_path):
    act = "return Action.fold() if random.random() < 0.5 else Action.call()"
    run = play(
        bots=[write_bot(tmp_path / "a.py", act, "import random"), write_bot(tmp_path / "b.py")]
    )
    assert (run.config.get("own_generators"), run.manifest["isolated"]) == (None, {})


@given(st.lists(st.integers(0, 2), min_size=1, max_size=30))
def test_each_bot_finds_the_global_generators_as_it_left_them(turns):
    def drawn(order):
        numbers = {entrant: [] for entrant in order}
        with fixed_globals():
            seed_globals(7)
            for entrant in order:
                hand_globals_to(entrant)
                numbers[entrant].append((random.random(), random.gauss(), np.random.random()))
        return numbers

    one_after_another = drawn(sorted(turns, key=turns.index))
    assert drawn(turns) == one_after_another
    assert len({numbers[0] for numbers in one_after_another.values()}) == len(set(turns))
    plain = random.Random(7)
    assert one_after_another[turns[0]][0][:2] == (plain.random(), plain.gauss())


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("head", "draw", "reason"),
    [
        # Two fresh copies may agree by chance, and then the other reason is given.
        ("import os", "os.urandom(1)[0] / 256", "does not repeat itself|outside `self`"),
        ("import random; OWN = random.Random(3)", "OWN.random()", "outside `self`"),
        ("import numpy; OWN = numpy.random.default_rng(3)", "OWN.random()", "outside `self`"),
    ],
)
def test_a_bot_with_chance_of_its_own_gets_a_fair_rate(play, tmp_path, head, draw, reason):
    act = f"return Action.fold() if obs.to_call and {draw} < 0.5 else Action.call()"
    bots = [write_bot(tmp_path / "mine.py", act, head), "folder"]
    run = play(bots=bots, hands=120, match_length=2, record="all")
    assert re.search(reason, run.manifest["isolated"]["mine"])
    events = run.hands.select("events").explode("events").unnest("events")
    # The folder gives up its 60 small blinds. Forks would all treat the other 60 alike.
    assert 10 < len(events.filter(kind="fold").collect()) - 60 < 50


def test_a_bot_that_never_repeats_itself_is_told_so(play, tmp_path):
    act = "return Action.raise_to(obs.min_raise_to + secrets.randbelow(10**5))"
    bot = write_bot(tmp_path / "mine.py", act, "import secrets")
    run = play(bots=[bot, "folder"], hands=40, stack=10**6)
    assert "does not repeat itself" in run.manifest["isolated"]["mine"]


@pytest.mark.slow
def test_a_bot_whose_import_starts_a_thread_is_checked_and_isolated(play, tmp_path):
    head = """
        from concurrent.futures import ThreadPoolExecutor
        POOL, SEEN = ThreadPoolExecutor(1), []
        POOL.submit(print).result()
    """
    act = "SEEN.append(POOL.submit(int).result())\n"
    act += "return Action.fold() if len(SEEN) > 150 else Action.call()"
    run = play(bots=[write_bot(tmp_path / "mine.py", act, head), "caller"], hands=128)
    assert (by_bot(run, "chips")["mine"], len(run.incidents)) == (0, 0)
    assert list(run.manifest["isolated"]) == ["mine"]


def test_an_audit_does_not_empty_a_log_that_the_bot_opened_at_import(play, tmp_path):
    head = f"LOG = open('{tmp_path}/log', 'w', buffering=1)"
    bot = write_bot(tmp_path / "m.py", "print('asked', file=LOG)\nreturn Action.fold()", head)
    play(bots=[bot, "raiser"], hands=64)
    lines = (tmp_path / "log").read_text().splitlines()
    assert (set(lines), len(lines) >= 64) == ({"asked"}, True)


def test_a_bot_that_cannot_be_copied_is_named(cli, tmp_path):
    head = f"import fcntl\nLOCK = open('{tmp_path}/lock', 'w+')\n"
    write_bot(tmp_path / "m.py", head=head + "fcntl.flock(LOCK, fcntl.LOCK_EX | fcntl.LOCK_NB)")
    status, _, err = cli("run", "bots=[m.py,caller]", "cluster=inline", "hands=64")
    assert (status, err.count("m could not be checked")) == (0, 1)


COUNTING_PROGRAM = """
    import json, os, sys
    lives = len(os.listdir("."))
    open(f"life{lives}", "w").close()
    with open("start.txt", "a+") as file:
        file.write("x"); file.seek(0); is_fresh = lives == 2 and file.read() == "0x"
    for line in sys.stdin:
        move = {"action": "call" if is_fresh else "fold"}
        print(json.dumps({"ready": True} if '"start"' in line else move), flush=True)
"""


@pytest.mark.slow
def test_every_life_of_a_program_starts_in_a_fresh_folder(play, tmp_path):
    write(tmp_path / "p/bot.py", COUNTING_PROGRAM)
    write(tmp_path / "p/start.txt", "0")
    entry = {"command": [sys.executable, "bot.py"], "protocol": "json"}
    write(tmp_path / "p/entry.yaml", json.dumps({**entry, "files": ["start.txt", "bot.py"]}))
    keys = {"seats": 3, "hands": 12, "match_length": 2}
    run = play(bots=[tmp_path / "p/entry.yaml", "raiser"], **keys)
    assert run.digest == play(bots=["caller", "raiser"], **keys).digest
    assert (tmp_path / "p/start.txt").read_text() == "0"
