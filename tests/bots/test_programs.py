"""Programs over JSON lines and the ACPC protocol."""

import json
import os
from ast import literal_eval

import pytest
from processes import wait_until
from programs import acpc_bot, is_running, json_bot, log_of
from support import BETTING_GAMES, ROOT, act, raise_range, write, write_bot

from engine_ext.bindings.program_text import AcpcWriter
from tournament import InputError, Observation, load, start_hand


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("games", [["chinese"], BETTING_GAMES], ids=len)
def test_a_json_program_plays_every_game_as_the_built_in_caller_does(play, tmp_path, games):
    keys = {"variant": games, "seats": 3, "hands": 432, "match_length": 500, "luck": False}
    bots = json_bot(tmp_path), "caller"
    assert (
        len({play(bots={"p": bot, "r": "random"}, max_block=1, **keys).digest for bot in bots}) == 1
    )


def test_json_has_the_fields_of_an_observation_and_no_other_seats_cards(play, tmp_path):
    bot = json_bot(tmp_path, "print(line, end='', file=sys.stderr)", wants=["result"], depth=3)
    run = play(bots={"p": bot, "r": "raiser"}, hands=4, limit="fixed", heads_up_cap=True)
    start, *rest = map(json.loads, log_of(run))
    assert start["settings"] == {"wants": ["result"], "depth": 3}
    fields = {n for n in dir(Observation) if n[0] != "_" and not callable(getattr(Observation, n))}
    assert rest[0].keys() == fields | {"type", "random"}
    assert rest[0]["history"][0] == {
        "kind": "blind",
        "seat": 1,
        "amount": 1,
        "cards": [],
        "round": 0,
    }
    hand = run.hands.collect().row(0, named=True)
    seat, end = hand["bots"].index("p"), [message["type"] for message in rest].index("result")
    assert {"".join(message["hole"]) for message in rest[:end]} == {hand["hole"][seat]}
    assert f'"{hand["hole"][1 - seat][:2]}"' not in json.dumps(rest[:end])
    assert rest[end]["payouts"] == hand["payouts"]


def test_json_choices_and_the_lobby(play, tmp_path):
    body = """if m.get("decision") == "draw": reply = {"action": "give_up", "cards": m["hole"][:2]}
if m["type"] == "lobby": reply = {"answer": 77 if m["decision"] == "buy_in" else None}"""
    bot = json_bot(tmp_path, body, wants=["lobby"])
    run = play(bots={"p": bot}, variant="draw5", format="ring", seats=2, hands=2)
    hand = run.hands.collect().row(0, named=True)
    assert hand["stacks"] == [77, 77]
    assert [event["amount"] for event in hand["events"] if event["kind"] == "discard"] == [2, 2]


SPAWN = """if m["type"] == "start":
    print("\\n", os.getpid(), subprocess.Popen(["sleep", "99"], stdout=2).pid, file=sys.stderr)"""


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("sys.exit('giving up')", "crash", "giving up"),
        ("os.abort()", "crash", "signal 6"),
        ("time.sleep(99)", "timeout", "clock.seconds=1"),
        ("while True: os.write(2, b'x' * 9999)", "timeout", "clock.seconds=1"),
        ("while True: os.write(1, b'x' * 9999)", "nonsense", "over 65,536 bytes"),
        ("os.write(1, b'{}\\n' * 99)", "nonsense", "more than it was asked"),
        ("print('hello'); time.sleep(99)", "nonsense", "'hello'"),
        ("reply.update(action='raise_to', amount='all')", "nonsense", "must send an action"),
    ],
)
@pytest.mark.mostly_slow(1)
def test_a_program_that_goes_wrong_gets_an_incident_and_a_restart(
    play, cli, tmp_path, body, kind, words
):
    keys = {"hands": 12, "limit": "fixed", "heads_up_cap": True, "clock": {"seconds": 1}}
    hand = play(bots={"p": "caller", "r": "raiser"}, **keys).hands.collect().row(2, named=True)
    hole = hand["hole"][hand["bots"].index("p")]
    bot = json_bot(tmp_path, f"{SPAWN}\nelif ''.join(m['hole']) == {hole!r}: exec({body!r})")
    run = play(bots={"p": bot, "r": "raiser"}, **keys)
    assert run.incidents["bot", "kind", "hand"].rows() == [("p", kind, hand["hand"])]
    assert words in run.incidents["traceback"][0]
    assert run.play.filter(bot="p")["showdown"].item() == pytest.approx(11 / 12)
    started = [word for line in log_of(run) for word in line.split() if word.isdecimal()]
    assert len(started) >= 2
    wait_until(lambda: not any(map(is_running, started)), seconds=10)
    assert cli("verify", run.path)[0] == 0


def test_an_illegal_action_is_a_fault_without_a_restart(play, tmp_path):
    body = """if m["type"] == "start": print("born", file=sys.stderr)
else: reply = {"action": "raise_to", "amount": 1}"""
    run = play(bots={"p": json_bot(tmp_path, body), "r": "raiser"}, hands=10)
    assert run.incidents["kind"].to_list() == ["illegal_action"] * 10 + ["disqualified"]
    assert log_of(run) == ["born"] * 2


SNOOP = """
seen = [dict(os.environ), sys.argv, os.getcwd(), os.listdir("..")]
for parent, _, names in os.walk("."):
    seen += [open(os.path.join(parent, name), errors="ignore").read() for name in names]
print(repr(seen), file=sys.stderr)
"""


@pytest.mark.parametrize("kind", ["json", "isolated"])
def test_nothing_that_a_program_is_given_holds_the_seed(cli, tmp_path, monkeypatch, kind):
    monkeypatch.setenv("MAKEFLAGS", "seed=918273645")
    bot = json_bot(tmp_path, SNOOP.strip())
    if kind == "isolated":
        file = write_bot(
            tmp_path / "program/b.py", SNOOP + "return Action.call()", "import os, sys"
        )
        bot = {"file": str(file)}
    config = {"seed": 918273645, "bots": {"p": bot | {"files": ["."]}}, "isolate": True, "hands": 2}
    write(tmp_path / "program/run.yaml", json.dumps(config))
    assert cli("run", "program/run.yaml", "cluster=inline", "out=a")[0] == 0
    assert cli("run", "a/config.yaml", "out=b")[0] == 0
    for run in map(load, "ab"):
        assert "918273645" not in "".join(log_of(run))
        assert not os.path.exists(literal_eval(log_of(run)[0])[2])


def states_of(hand, seat, moves):
    """Those that an ACPC program in this seat is sent in its first hand."""
    writer, sent = AcpcWriter(), b""
    for move in moves.split():
        sent += writer.decision(hand.view()) if hand.actor == seat else b""
        act(hand, move)
    writer.end_hand(hand.view(seat))
    return (sent + writer.take_held()).decode().split()


def test_the_worked_hands_of_the_protocol():
    cards = {"hole": ["QhQd", "AsKs"], "board": "Qs7s2d4h9c"}
    hand = start_hand(blinds=[50, 100], stack=20_000, acpc_rules=True, **cards)
    assert states_of(hand, 0, "300 c 600 19700 c") == [
        "MATCHSTATE:0:0::QhQd|",
        "MATCHSTATE:0:0:r300:QhQd|",
        "MATCHSTATE:0:0:r300c/:QhQd|/Qs7s2d",
        "MATCHSTATE:0:0:r300c/r900:QhQd|/Qs7s2d",
        "MATCHSTATE:0:0:r300c/r900r20000:QhQd|/Qs7s2d",
        "MATCHSTATE:0:0:r300c/r900r20000c//:QhQd|AsKs/Qs7s2d/4h/9c",
    ]
    hand = start_hand(limit="fixed", blinds=[5, 10], hole=["9s8s", "AdKc"], board="Kh7d2c")
    states = states_of(hand, 1, "20 c c 10 f")
    assert [state.removeprefix("MATCHSTATE:1:0:") for state in states] == [
        ":|AdKc",
        "r:|AdKc",
        "rc/:|AdKc/Kh7d2c",
        "rc/c:|AdKc/Kh7d2c",
        "rc/cr:|AdKc/Kh7d2c",
        "rc/crf:|AdKc/Kh7d2c",
    ]


@pytest.mark.parametrize(("rules", "expected"), [(True, (500, 20_000)), (False, None)])
def test_under_the_protocols_rules_a_short_all_in_reopens_the_betting(rules, expected):
    hand = start_hand(blinds=[50, 100], stacks=[20_000, 350, 20_000], acpc_rules=rules)
    assert raise_range(act(hand, "300 c 350")) == expected


@pytest.mark.parametrize("limit", ["fixed", "no_limit"])
@pytest.mark.parametrize("seats", [2, 3, 6])
@pytest.mark.parametrize(("reply", "twin"), [("c", "caller"), ("r1", "raiser"), ("F", "folder")])
@pytest.mark.mostly_slow(1)
def test_an_acpc_program_plays_as_its_built_in_twin_does(play, tmp_path, limit, seats, reply, twin):
    keys = {"limit": limit, "seats": seats, "hands": 6 * seats, "match_length": 50, "max_block": 1}
    others = dict.fromkeys("rstuv"[: seats - 1], "random" if seats < 6 else "raiser")
    run = play(bots={"p": acpc_bot(tmp_path, reply)} | others, max_log="9MB", **keys)
    assert run.incidents.is_empty()
    assert run.digest == play(bots={"p": twin} | others, acpc_rules=True, **keys).digest
    for state in log_of(run):
        position, _, betting, cards = state.split(":")[1:]
        assert max(sum(map(str.isalpha, actions)) for actions in betting.split("/")) <= 64
        holes = cards.split("/")[0].split("|")
        shown = sum(map(bool, holes))
        assert holes[int(position)]
        assert shown == 1 or (shown >= seats - betting.count("f"), betting.count("/")) == (True, 3)


def test_a_program_never_sees_a_deal_twice_in_one_life(play, tmp_path):
    run = play(bots={"p": acpc_bot(tmp_path), "r": "caller"}, hands=24, match_length=4)
    states = [state.split(":") for state in log_of(run)]
    ends = [(int(n), cards[-12:]) for _, _, n, betting, cards in states if betting.count("c") == 8]
    assert [number for number, _ in ends] == [0, 1, 2, 3] * 6
    assert all(len({board for _, board in ends[n : n + 4]}) == 4 for n in range(0, 24, 4))
    assert len({board for _, board in ends}) == 12


@pytest.mark.parametrize(("reply", "kind"), [("x", "nonsense"), ("r1", "illegal_action")])
def test_under_our_rules_a_bad_action_is_a_fault(play, tmp_path, reply, kind):
    bots = {"p": acpc_bot(tmp_path, reply), "r": "caller"}
    run = play(bots=bots, hands=2, acpc_rules=False)
    assert set(run.incidents["kind"]) == {kind, "disqualified"}
    assert play(bots=bots, hands=2).incidents.is_empty()


@pytest.mark.parametrize(
    ("entry", "keys", "message"),
    [
        ({"command": "./bot --fast"}, {}, "a list of arguments"),
        ({"protocol": None}, {}, "must say `protocol: json`"),
        ({"command": ["./missing"]}, {}, "cannot run ./missing: No such file"),
        ({"command": ["false"]}, {}, "exited with status 1"),
        ({"command": ["sh", "-c", "sleep 9"]}, {"clock.load_seconds": 0.2}, "not ready within"),
        ({"build": ["sh", "-c", "echo no compiler; exit 3"]}, {}, "build failed.*\nno compiler"),
        ({"command": ["sh", "-c", "sleep 9 & exit 3"]}, {}, "exited with status 3"),
        ({"command": ["./main.py"]}, {}, "chmod"),
        ({"command": ["python3 main.py"]}, {}, "commas"),
        ({"depth": 3}, {}, "has no settings"),
        ({}, {"variant": "omaha"}, "needs variant=holdem"),
        ({}, {"limit": "pot"}, "needs limit=fixed or no_limit"),
        ({}, {"format": "ring"}, "stacks that are reset"),
        ({}, {"limit": "fixed", "stack": 20}, "a stack above 48"),
    ],
)
def test_a_bad_program_is_refused(play, tmp_path, entry, keys, message):
    with pytest.raises(InputError, match=message):
        play(keys, bots={"p": acpc_bot(tmp_path) | entry})
    assert list(tmp_path.glob("run*")) == []


@pytest.mark.slow
def test_the_example_entries_play_without_a_fault_and_repeat_from_the_folder(play, cli):
    run = play(bots=[f"{ROOT}/examples/entries/*", "random"], hands=200)
    assert set(run.standings["bot"]) == {"pairs", "odds", "high_cards", "random"}
    assert run.incidents.is_empty()
    assert cli("verify", run.path)[0] == 0


@pytest.mark.slow
def test_a_build_cannot_change_the_originals_and_sees_their_ages(play, cli, tmp_path):
    check = "test old -ot new && echo spoilt > large"
    bot = json_bot(tmp_path, build=["sh", "-c", check], files=["."])
    write(tmp_path / "program/new", "")
    os.utime(write(tmp_path / "program/old", ""), (1, 1))
    (tmp_path / "program/large").write_bytes(bytes(17 << 20))
    assert cli("verify", play(bots={"p": bot}, hands=2).path)[0] == 0
    assert (tmp_path / "program/large").stat().st_size == 17 << 20


@pytest.mark.parametrize(("seats", "raises"), [(2, 63), (6, 59), (10, 55)])
def test_the_protocol_stops_the_raising_only_near_64_actions(seats, raises):
    hand = start_hand(seats=seats, stack=10_000, acpc_rules=True)
    while raise_range(hand):
        act(hand, str(raise_range(hand)[0]))
    assert sum(event.kind == "raise" for event in hand.history) == raises
