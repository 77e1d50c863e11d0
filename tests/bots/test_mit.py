"""Entries for MIT Pokerbots."""

import json
import shutil
import sys

import pytest
import yaml
from programs import log_of
from support import ROOT, act, write

from tournament import InputError, rank_hand, start_hand
from tournament.bots.protocols.mit import clauses_of

CALLS = "'C' if hand.to_call else 'K'"


def entry(folder, answer=CALLS, states="STARTING_STACK = 400", build=()):
    write(folder / "player.py", (ROOT / "tests/mit_client.py").read_text())
    write(folder / "skeleton/states.py", states)
    run = [sys.executable, "-S", "player.py", answer]
    write(folder / "commands.json", json.dumps({"build": build, "run": run}))
    return str(folder)


def saved(run):
    return yaml.safe_load((run.path / "config.yaml").read_text())


def test_a_hand_is_told_in_the_protocols_words():
    hand = act(start_hand("holdem", blinds=(1, 2), stacks=[400, 400], seed=1), "6 c c 8")
    waiting = hand.view()
    hole, flop = ",".join(waiting.hole), ",".join(waiting.board)
    assert clauses_of(waiting) == ["P1", f"H{hole}", "R6", "C", f"B{flop}", "K", "R8"]


def test_every_line_fits_the_rules_that_an_entry_follows(play, tmp_path):
    bots = [entry(tmp_path / "p", "any_move(hand)"), "random"]
    run = play(bots=bots, hands=600, max_log="1MB", record="all")
    assert run.incidents.is_empty()
    log = log_of(run)
    assert log.count("Q") == 2
    assert any(" K K B" in line and " O" in line for line in log)  # An all-in was run out.
    deltas, seen = [], {}
    for clause in " ".join(log).split():
        if clause[0] in "HBO":
            seen = {} if clause[0] == "H" else seen
            seen[clause[0]] = clause[1:].split(",")
        elif clause[0] == "D":
            deltas.append(delta := int(clause[1:]))
            if "O" in seen:
                own, other = (rank_hand(seen[whose], seen["B"]) for whose in "HO")
                assert (delta > 0, delta < 0) == (own > other, own < other)
    hands = run.hands.collect()["bots", "payouts"].rows()
    assert sorted(deltas) == sorted(payouts[bots.index("p")] for bots, payouts in hands)
    assert [saved(run)[key] for key in ("stack", "blinds", "match_length")] == [400, [1, 2], 1000]


@pytest.mark.slow
def test_an_entry_is_built_and_its_run_repeats(play, cli, tmp_path):
    build = ["sh", "-c", "echo STARTING_STACK = 400 > skeleton/states.py"]
    folder = entry(tmp_path / "p", states="raise SystemExit('not built')", build=build)
    keys = {"hands": 20, "luck": False, "match_length": 1000, "max_block": 1}
    run = play(bots=[folder, "random"], **keys)
    assert run.digest == play(bots={"p": "caller", "random": None}, stack=400, **keys).digest
    assert cli("verify", run.path)[0] == 0


@pytest.mark.parametrize("answer", ["K", "R1", "R401", "R6.0", "R", "F"])
@pytest.mark.mostly_slow(1)
def test_an_illegal_action_is_a_check_or_a_fold_and_no_fault(play, tmp_path, answer):
    run = play(bots=[entry(tmp_path / "p", repr(answer)), "random"], hands=30, luck=False)
    folder = play(bots={"p": "folder", "random": None}, hands=30, stack=400)
    assert run.incidents.is_empty()
    assert run.hands.collect()["payouts"].equals(folder.hands.collect()["payouts"])
    assert any("is not legal here" in line for line in log_of(run)) == (answer != "F")


@pytest.mark.parametrize(
    ("wrong", "kind", "more"),
    [
        ("sys.exit(3)", "crash", {}),
        ("'hello'", "nonsense", {}),
        ("time.sleep(99)", "timeout", {}),
        ("time.sleep(99)", "timeout", {"on_timeout": "all_in_protection"}),
    ],
)
@pytest.mark.mostly_slow(1)
def test_a_fault_in_mid_hand_is_followed_by_a_restart(play, tmp_path, wrong, kind, more):
    keys = {"hands": 12, "clock": {"seconds": 2}, "disqualify": {"share": 1}} | more
    hand = play(bots={"p": "caller", "r": "caller"}, **keys).hands.collect().row(2, named=True)
    hole = hand["hole"][hand["bots"].index("p")]
    is_time = f"hand.street == 1 and ''.join(hand.cards[position]) == {hole!r}"
    bot = entry(tmp_path / "p", f"{wrong} if {is_time} else {CALLS}")
    run = play(bots={"p": bot, "r": "caller"}, **keys)
    assert run.incidents["kind", "hand"].rows() == [(kind, hand["hand"])]


@pytest.mark.parametrize(("clock", "start"), [({}, 30), ({"bank": 500}, 500)])
@pytest.mark.mostly_slow(1)
def test_the_game_clock_runs_down(play, tmp_path, clock, start):
    bot = entry(tmp_path / "p", f"time.sleep(0.01) or ({CALLS})")
    log = log_of(play(bots=[bot, "caller"], hands=2, clock=clock))
    times = [float(line.split()[0][1:]) for line in log[: log.index("Q")]]
    assert times[0] == start
    assert times == sorted(set(times), reverse=True)
    assert times[-1] <= start - 0.04


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"stack": 200}, "stack=400"),
        ({"blinds": [5, 10]}, r"blinds=\[1,2\]"),
        ({"show_all": False}, "show_all=true"),
        ({"seats": 3}, "seats=2"),
        ({"limit": "pot"}, "limit=no_limit"),
        ({"variant": "stud7"}, "variant=holdem"),
        ({"format": "ring"}, "reset each hand"),
        ({"format": {"name": "sit_and_go", "events": 1}}, "reset each hand"),
        ({"bots.p.depth": 1}, "has no settings"),
    ],
)
@pytest.mark.mostly_slow(3)
def test_a_table_that_an_entry_cannot_follow_is_refused(play, tmp_path, keys, words):
    with pytest.raises(InputError, match=words):
        play(bots=[entry(tmp_path / "p"), "tight"], **keys)


@pytest.mark.parametrize(
    ("file", "code", "year"),
    [
        ("skeleton/states.py", "NUM_BOARDS = 3", 2021),
        ("skeleton/actions.py", "BidAction = namedtuple('BidAction', ['amount'])", 2024),
        ("skeleton/RoundState.java", "final List<Character> bounties;", 2025),
        ("skeleton/actions.h", "enum Type { FOLD, DISCARD };", 2026),
    ],
)
def test_a_years_variant_is_refused(play, tmp_path, file, code, year):
    folder = entry(tmp_path / "p")
    write(tmp_path / "p" / file, code)
    with pytest.raises(InputError, match=f"{year}.*plain hold'em"):
        play(bots=[folder, "tight"])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:z is skipped")
def test_the_table_is_that_of_most_skeletons(play, tmp_path):
    edited = "'''No bounties.'''\n# STARTING_STACK = 400, BidAction\nSTARTING_STACK = 50"
    bots = [entry(tmp_path / name, states=edited) for name in "ab"] + [entry(tmp_path / "z")]
    run = play(bots=bots, hands=2, on_bad_entry="skip")
    assert saved(run)["stack"] == 50
    assert sorted(run.standings["bot"]) == ["a", "b"]
    assert run.incidents.is_empty()


@pytest.mark.filterwarnings("ignore:p is skipped")
def test_a_skipped_entry_leaves_the_table_as_it_was(play, tmp_path):
    bots = [entry(tmp_path / "p", states="bounties = []"), "tight", "loose"]
    run, plain = play(bots=bots, on_bad_entry="skip"), play(bots=bots[1:])
    assert (run.digest, saved(run)["show_all"]) == (plain.digest, False)


@pytest.mark.parametrize(
    "text", ["", '{"run": "python3 player.py"}', "[" * 9999, " " * 99_999], ids=len
)
def test_a_broken_commands_file_is_named(play, tmp_path, text):
    folder = entry(tmp_path / "p")
    write(tmp_path / "p/commands.json", text)
    with pytest.raises(InputError, match=r"commands\.json"):
        play(bots=[folder, "tight"])


@pytest.mark.parametrize("way", ["zip", "bot.yaml", "config"])
@pytest.mark.mostly_slow(1)
def test_an_entry_may_come_in_a_zip_or_name_its_protocol(play, tmp_path, way):
    bot = entry(tmp_path / "sent/team/python_skeleton", states="STARTING_STACK = 200")
    if way == "zip":
        bot = shutil.make_archive(tmp_path / "p", "zip", tmp_path / "sent")
    elif way == "config":
        bot = {"protocol": "mit", "folder": bot}
    else:
        write(tmp_path / "sent/team/python_skeleton/bot.yaml", "protocol: mit")
    run = play(bots={"p": bot, "tight": None}, hands=2)
    assert (run.incidents.is_empty(), saved(run)["stack"]) == (True, 200)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.slow
def test_a_commands_file_may_be_saved_on_windows(play, tmp_path, encoding):
    folder, path = entry(tmp_path / "p"), tmp_path / "p/commands.json"
    path.write_text(path.read_text() + "\r\n", encoding=encoding)
    assert play(bots=[folder, "tight"], hands=2).incidents.is_empty()
