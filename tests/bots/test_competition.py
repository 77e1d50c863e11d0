"""A whole class's entries: folders, isolation, the bank, and handouts."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from processes import COMMAND, started, wait_until
from programs import is_running, json_text, log_of
from support import ROOT, write, write_bot

from tournament import InputError, load

PROGRAM = f"command: [{json.dumps(sys.executable)}, -S, main.py]\nprotocol: json\n"


def enter(folder, number):
    write(folder / "utils.py", f"NUMBER = {number}")
    if number % 10:
        write_bot(folder / "bot.py", "print(utils.NUMBER)\nreturn Action.fold()", "import utils")
    else:
        write(folder / "bot.yaml", PROGRAM + "build: [cp, source.txt, main.py]")
        write(
            folder / "source.txt", json_text("import utils; print(utils.NUMBER, file=sys.stderr)")
        )


@pytest.mark.slow
def test_forty_entries_keep_their_modules_apart(cli, tmp_path):
    for number in range(40):
        enter(tmp_path / f"entries/e{number}", number)
    words = ["hands=4", "seats=4", "format.max_matchups=10", "cluster=inline", "out=a"]
    assert cli("run", "bots=[entries/*]", *words)[0] == 0
    assert len(load("a").standings) == 40
    for number in range(40):
        assert set(log_of(load("a"), f"e{number}")) == {str(number)}
    assert not (tmp_path / "entries/e0/main.py").exists()


BAD = {
    "empty": {"notes.txt": "soon"},
    "syntax": {"bot.py": "def ("},
    "raises": {"bot.py": "raise SystemExit('\\x1b[2J')"},
    "yaml": {"bot.yaml": "command: [a"},
    "shell": {"bot.yaml": "command: ./bot\nprotocol: json"},
    "build": {"bot.yaml": "command: [./bot]\nprotocol: json\nbuild: ['false']"},
    "acpc": {"bot.yaml": "command: ['true']\nprotocol: acpc"},
}


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("isolate", ["false", "true"])
def test_entries_that_do_not_load_are_listed_and_the_rest_play(cli, tmp_path, isolate):
    for number in (1, 10):
        enter(tmp_path / f"entries/e{number}", number)
    for name, files in BAD.items():
        for file, text in files.items():
            write(tmp_path / "entries" / name / file, text)
    words = ["run", "bots=[entries/*]", "hands=4", "cluster=inline", f"isolate={isolate}", "out=a"]
    assert cli(*words)[0] == 2
    assert not (tmp_path / "a").exists()
    status, out, err = cli(*words, "on_bad_entry=skip")
    run = load("a")
    assert (status, set(run.standings["bot"])) == (0, {"e1", "e10"})
    assert set(run.manifest["skipped"]) == set(BAD)
    assert all(f"{name} is skipped: " in err and name in out for name in BAD)
    assert "\x1b" not in err
    assert not run.config.get("acpc_rules")
    assert cli("verify", "a")[0] == 0


def test_a_run_with_no_entry_left_is_refused(play, tmp_path):
    write(tmp_path / "entries/a/bot.py", "def (")
    with pytest.raises(InputError, match="every entry was skipped"):
        play(bots=[f"{tmp_path}/entries/*"], on_bad_entry="skip")


def test_a_yaml_file_beside_a_python_bot_may_be_its_data(play, tmp_path):
    write_bot(tmp_path / "ann/bot.py")
    write(tmp_path / "ann/bot.yaml", "layers: 3\ncommand: train")
    assert play(bots=[tmp_path / "ann"]).config["bots"]["ann"]["files"] == ["bot.yaml"]


@pytest.mark.slow
def test_a_script_stays_executable_in_the_runs_copy(cli, tmp_path):
    script = write(tmp_path / "ann/go", f"#!{sys.executable} -S{json_text()}")
    script.chmod(0o755)
    write(tmp_path / "ann/entry.yml", "command: [go]\nprotocol: json")
    assert cli("run", "bots=[ann,random]", "hands=4", "cluster=inline", "out=a")[0] == 0
    script.unlink()
    assert cli("verify", "a")[0] == 0


THINKER = """
if obs.can_raise and obs.equity(20) + self.rng.random() / 4 > 0.6 + self.ended % 3 / 20:
    return Action.raise_to(obs.min_raise_to)
is_bold = len(obs.history) % 5 or obs.sample_hand().hole[0] > obs.hole
return Action.call() if is_bold else Action.fold()
"""
THINKING = """
ended = 0
def hand_ended(self, result): self.ended += len(result.shown) + (result.payouts[0] > 0)
def choose_seat(self, lobby): return "sit_out" if self.rng.random() < 0.1 else None
"""


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "keys",
    [
        {"hands": 60, "match_length": 10},
        {"hands": 12, "variant": "chinese"},
        {
            "hands": 90,
            "variant": ["chameleon", "badugi", "craps", "stud7"],
            "format": "ring",
            "seats": 3,
        },
        {"format": {"name": "sit_and_go", "events": 2, "entrants": 4}, "stack": 200},
    ],
)
def test_an_isolated_bot_plays_as_it_does_in_the_worker(play, tmp_path, keys):
    bots = [write_bot(tmp_path / "b.py", THINKER, members=THINKING), "random"]
    runs = [play(bots=bots, isolate=isolate, on_fault="raise", **keys) for isolate in (False, True)]
    assert runs[0].digest == runs[1].digest


def test_an_isolated_bot_has_no_deck_to_read_and_forgets_each_seating(play, tmp_path):
    act = """
    kinds = {type(each).__name__ for each in gc.get_objects()}
    assert not kinds & {"Job", "Dealing", "BlockPlayer", "Worker"}
    seen.append(obs.hole)
    print(len(seen))
    return Action.fold()
    """
    bot = write_bot(tmp_path / "p.py", act, "import gc\nseen = []")
    run = play(bots=[bot, "raiser"], hands=8, match_length=2, isolate=True, on_fault="raise")
    assert log_of(run) == ["1", "2"] * 4


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("1 / 0", "exception", 'p.py", line 6'),
        ("return 'call'", "wrong_type", "must give an Action"),
        ("return Action.raise_to(1)", "illegal_action", "cannot raise to 1"),
        ("os._exit(3)", "crash", "status 3"),
        ("sum(range(10**18))", "timeout", "clock.seconds"),
    ],
)
def test_an_isolated_bots_faults(play, tmp_path, body, kind, words):
    bot = write_bot(tmp_path / "p.py", body, "import os")
    run = play({"clock.seconds": 0.7}, bots=[bot, "raiser"], hands=2, isolate=True)
    assert run.incidents["kind"].to_list() == [kind, kind, "disqualified"]
    assert words in run.incidents["traceback"][0]


@pytest.mark.slow
@pytest.mark.parametrize("isolate", [False, True])
def test_a_bank_limits_a_whole_match(play, cli, tmp_path, isolate):
    act = "time.sleep(0.15)\nreturn Action.raise_to(obs.max_raise_to)"
    bot = write_bot(tmp_path / "p.py", act, "import time")
    run = play({"clock.bank": 0.44}, bots=[bot, "caller"], hands=20, isolate=isolate)
    assert run.incidents["kind"].to_list() == ["bank", "bank", "disqualified"]
    assert 0 < run.play.filter(bot="p")["pfr"].item() <= 0.2
    assert cli("verify", run.path)[0] == 0


@pytest.mark.parametrize("game", ["holdem", "badugi", "craps", "stud7"])
def test_a_handout_has_what_the_entrant_saw_and_nothing_more(play, cli, tmp_path, game):
    notify = """
    def hand_ended(self, end):
        print(json.dumps([end.seat, end.hole, [event._asdict() for event in end.history]]))
    """
    bots = {"ann/..": write_bot(tmp_path / "ann.py", head="import json", members=notify)}
    bots |= {"r": "random", "s": "random"}
    run = play(bots=bots, seats=3, variant=game, hands=30, max_log="1MB")
    assert cli("handout", run.path, "out")[0] == 0
    assert sorted(os.listdir("out")) == ["ann___", "r", "s"]
    seen = (tmp_path / "out/ann___/log.txt").read_text().splitlines()
    handed = []
    for hand in map(json.loads, (tmp_path / "out/ann___/hands.jsonl").read_text().splitlines()):
        own = [event for event in hand["history"] if event["kind"] == "deal_down"]
        assert {event["seat"] for event in own} == {hand["seat"]}
        rest = [event for event in hand["history"] if event not in own]
        handed.append(json.dumps([hand["seat"], hand["hole"], rest]))
    assert len(handed) == len((run.path / "logs/ann___.log").read_text().splitlines()) // 3
    assert sorted(handed) == sorted(seen)
    assert cli("handout", run.path, "out")[0] == cli("handout", run.path, "new", "bob")[0] == 2


@pytest.mark.parametrize(
    ("cluster", "ending"),
    [
        ("inline", signal.SIGKILL),
        ("local", signal.SIGINT),
        pytest.param("inline", signal.SIGTERM, marks=pytest.mark.slow),
        pytest.param("local", signal.SIGTERM, marks=pytest.mark.slow),
    ],
)
@pytest.mark.mostly_slow(1)
def test_a_programs_process_group_ends_with_the_run(tmp_path, cluster, ending):
    note = tmp_path / "started"
    body = f"""if m["type"] == "decision":
    ids = os.getpid(), subprocess.Popen(["sleep", "99"]).pid
    print(*ids, os.getcwd(), file=open({str(note)!r}, "w"), flush=True)
    time.sleep(99)"""
    write(tmp_path / "ann/main.py", json_text(body))
    write(tmp_path / "ann/bot.yaml", PROGRAM)
    words = [f"bots=[{tmp_path}/ann,caller]", f"cluster={cluster}", "cluster.workers=1"]
    with started(tmp_path, *COMMAND, "run", *words, "clock.seconds=99") as process:
        wait_until(lambda: note.exists() and note.read_text().endswith("\n"), process)
        *ids, folder = note.read_text().split()
        assert all(map(is_running, ids))
        process.send_signal(ending)
        process.communicate(timeout=60)
    wait_until(lambda: not any(map(is_running, ids)) and not os.path.exists(folder), seconds=20)


def test_the_manuals_container_plays(cli, tmp_path):
    probe = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]
    if (
        not shutil.which("bwrap")
        or subprocess.call(probe)
        or not os.path.exists("/usr/bin/python3")
    ):
        pytest.skip("needs bubblewrap, leave to make namespaces, and /usr/bin/python3")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    page = (ROOT / "docs/programs.md").read_text()
    write(tmp_path / "boxed.yaml", page.partition("file=boxed.yaml")[2].partition("```")[0])
    assert cli("run", "boxed.yaml", "hands=20", "cluster=inline", "out=a")[0] == 0
    assert load("a").incidents.is_empty()


@pytest.mark.parametrize(
    ("text", "message"), [("command: [a", "bot.yaml"), ("command: [a]", "protocol")]
)
def test_a_mistake_in_a_programs_file_is_named(play, tmp_path, text, message):
    write(tmp_path / "ann/main.py", json_text())
    write(tmp_path / "ann/bot.yaml", text)
    with pytest.raises(InputError, match=message):
        play(bots=[tmp_path / "ann"])


def test_a_handout_names_no_card_of_a_fault_in_a_hand_that_it_withholds(play, cli, tmp_path):
    bad = write_bot(tmp_path / "bad.py", "raise KeyError(obs.hole)")
    run = play(bots=[bad, "raiser"], hands=8, match_length=4)
    assert cli("handout", run.path, "out")[0] == 0
    given = map(json.loads, (tmp_path / "out/bad/hands.jsonl").read_text().splitlines())
    cards = {card for hand in given for card in hand["hole"]}
    text = (tmp_path / "out/bad/incidents.csv").read_text()
    assert (set(re.findall(r"\b[2-9TJQKA][cdhs]\b", text)), "??" in text) == (cards, True)
