"""What crosses to an isolated bot and back, and what can go wrong on the way."""

import random
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from programs import log_of
from random_play import play_out, random_table
from support import GAMES, write, write_bot

from engine_ext.bindings.values import OutOfTime
from engine_ext.bindings.view_codec import game_of, pack_view, unpack_view
from engine_ext.runners.fork_link import short_answer
from tournament import start_hand
from tournament.processes.faults import ProgramFault
from tournament.processes.groups import ProcessGroups
from tournament.processes.process import Process


def all_of(seen):
    names = [name for name in dir(seen) if name[0] != "_"]
    fields = {name: value for name in names if not callable(value := getattr(seen, name))}
    return fields | {"words": seen.describe()}


@pytest.mark.parametrize("game", sorted(GAMES))
@settings(max_examples=4)
@given(seed=st.integers(0, 2**32))
def test_a_packed_view_is_the_view(game, seed):
    rng = random.Random(seed)
    for obs, _ in play_out(rng, start_hand(game, **random_table(rng, game)))[::3]:
        assert all_of(unpack_view(pack_view(obs), game_of(obs))) == all_of(obs)


@pytest.mark.parametrize("game", ["holdem", "omaha", "stud7", "deuce_triple"])
@settings(max_examples=5)
@given(seed=st.integers(0, 2**32))
def test_no_byte_of_a_packed_view_depends_on_a_hidden_card(game, seed):
    """Two draws of the hidden cards give two hands that the seat cannot tell apart."""
    rng = random.Random(seed)
    for obs, _ in play_out(rng, start_hand(game, **random_table(rng, game)))[::3]:
        hands = obs.sample_hand(1), obs.sample_hand(2)
        packed = [pack_view(hand.view(obs.seat))[0] for hand in hands]
        differing = [n for n, (a, b) in enumerate(zip(*packed, strict=True)) if a != b]
        assert not differing or differing[-1] - differing[0] < 8  # The seat's random key.


def test_a_view_of_the_wrong_size_is_refused():
    obs = start_hand("holdem", stacks=[100, 100]).view()
    content, company = pack_view(obs)
    for wrong in b"", content[:-16], content + b"\0":
        with pytest.raises(ValueError, match="another release"):
            unpack_view((wrong, company), game_of(obs))


@pytest.mark.parametrize("line", [b"", b"1", b"3 0", b"-1 0", b"1 0 x", b"1 0\0", b'{"a": 1}'])
def test_other_lines_are_no_short_answer(line):
    assert short_answer(line, start_hand("holdem", stacks=[100, 100]).view()) is None


WITNESS = '''
from zlib import crc32
from tournament import Action, Bot

class Mine(Bot):
    """Each of its moves depends on all that it has been shown, and in what order."""

    mark = 0

    def see(self, seen):
        names = [name for name in dir(seen) if name[0] != "_"]
        fields = [value for name in names if not callable(value := getattr(seen, name))]
        self.mark = crc32(repr((fields, self.rng.random())).encode(), self.mark)
        return self.mark

    hand_ended = see

    def policy(self, obs):
        mark = self.see(obs)
        raised = Action.raise_to(obs.min_raise_to) if obs.can_raise else Action.fold()
        chance = 1 / (3 + mark % 5)
        return {raised: chance, Action.call(note=None if mark % 4 else mark): 1 - chance}

    def choose_draw(self, obs):
        return obs.hole[: self.see(obs) % 3]

    def choose_bring_in(self, obs):
        completes = self.see(obs) % 2 and obs.can_raise
        return Action.raise_to(obs.min_raise_to) if completes else Action.call()
'''
TABLES = [
    {"variant": ["holdem", "stud7", "deuce_triple"], "hands": 48, "match_length": 24},
    {"format": "ring", "seats": 3, "hands": 30},
    {"format": "sit_and_go", "seats": 3, "format.events": 1},
    *({"variant": game, "hands": 40} for game in sorted(GAMES)),
]


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("keys", TABLES, ids=str)
def test_an_isolated_bot_is_shown_just_what_it_is_in_the_worker(play, tmp_path, keys):
    bots = {"mine": str(write(tmp_path / "own/mine.py", WITNESS)), "other": "caller"}
    here, apart = (play(bots=bots, isolate=each, record="all", **keys) for each in (False, True))
    assert here.incidents.is_empty()
    assert here.digest == apart.digest
    assert here.hands.collect().equals(apart.hands.collect())


@pytest.mark.slow
def test_views_and_policies_that_outgrow_a_pipe(play, tmp_path):
    """A raising war's log passes 64 kB, and so does a policy of 4,000 moves."""
    bot = """
    from tournament import Action, Bot
    class Mine(Bot):
        def policy(self, obs):
            if obs.round:
                return {Action.raise_to(obs.min_raise_to + n): 1 / 4000 for n in range(4000)} \\
                    if not obs.to_call else {Action.call(): 1}
            return {Action.raise_to(obs.min_raise_to) if obs.pot < 20_000 else Action.call(): 1}
    """
    bots = [str(write(tmp_path / "own/mine.py", bot))] * 2
    keys = {"bots": bots, "hands": 2, "stack": 100_000, "limit": "no_limit", "record": "all"}
    here, apart = (play(isolate=each, **keys) for each in (False, True))
    assert apart.incidents.is_empty()
    assert here.digest == apart.digest
    assert apart.hands.collect()["events"].list.len().min() > 65_536 / 16


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("head", "check"),
    [
        ("os.register_at_fork(after_in_child=lambda: SEEN.append(1))", "SEEN == [1]"),
        (
            "threading.Thread(target=time.sleep, args=[99], daemon=True).start()",
            "threading.active_count() == 1",
        ),
        ("signal.signal(signal.SIGALRM, lambda *_: None)", "signal.setitimer(0, 1e-4, 1e-3)"),
    ],
    ids=["hook", "thread", "signal"],
)
def test_a_fork_is_an_ordinary_python_process(play, tmp_path, head, check):
    head = f"import os, signal, threading, time\nSEEN = []\n{head}"
    bot = write_bot(tmp_path / "own/mine.py", f"assert {check}\nreturn Action.call()", head)
    assert play(bots=[str(bot), "equity"], isolate=True, hands=40).incidents.is_empty()


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("os._exit(3)", "crash"),
        ("time.sleep(99)", "timeout"),
        ("1 / 0", "exception"),
        ("print('last words', 'x' * 100_000)", None),
    ],
)
def test_a_fault_as_a_hand_ends_belongs_to_that_hand(play, tmp_path, body, kind):
    members = f"def hand_ended(self, result):\n    if result.hand_number == 2: {body}"
    bot = write_bot(tmp_path / "own/mine.py", head="import os, time", members=members)
    keys = {"isolate": True, "hands": 8, "clock.seconds": 1, "disqualify": None}
    run = play(bots={"p": str(bot), "r": "caller"}, **keys)
    faults = run.incidents.filter(run.incidents["kind"] != "disqualified")
    assert set(faults["kind"]) == {kind} - {None}
    assert set(faults["hand"]) <= {4, 5}
    assert kind or log_of(run)[0].startswith("last words")


@pytest.fixture
def child(tmp_path):
    groups, started = ProcessGroups(None), []

    def child(code):
        code = f"import os, sys, time\nline = sys.stdin.buffer.readline\n{code}"
        command = [sys.executable, "-S", "-c", code]
        started.append(Process.start(command, tmp_path, groups, talks=True))
        started[-1].echoes = False
        return started[-1]

    yield child
    for process in started:
        process.end(0)
    groups.close()


def test_lines_come_whole_however_they_are_cut(child):
    """The child sends back each line that it gets, in pieces, and prints between them."""
    process = child(
        "import random\nrng = random.Random(1)\nwhile rest := line():\n"
        "  while rest:\n    rest = rest[os.write(1, rest[: rng.choice([1, 4096, 10**6])]) :]\n"
        "    os.write(2, b'.' * rng.choice([0, 0, 1]))"
    )
    for size in [0, 1, 2, 4094, 4095, 4096, 65_535, 65_536, 300_000] * 3:
        line = random.Random(size).randbytes(size).hex().encode()[:size]
        for ending in b"\n", b"\r\n":
            assert process.ask(line + ending, 60, 10**6) == line
            process.check_silent()


def test_lines_that_come_together_are_read_in_turn(child):
    process = child("line(); os.write(1, b'a\\nb\\nc'); line(); line(); os.write(1, b'd\\n')")
    assert [process.ask(b"\n", 60) for _ in range(3)] == [b"a", b"b", b"cd"]


@pytest.mark.parametrize(
    ("code", "size", "error", "words"),
    [
        ("line(); os.write(1, b'1 '); os._exit(3)", 1, ProgramFault, "status 3"),
        ("os.read(0, 10); os._exit(3)", 10**6, ProgramFault, "status 3"),
        ("line(); os.write(1, b'1 '); time.sleep(99)", 1, OutOfTime, None),
        ("time.sleep(99)", 10**6, OutOfTime, None),
        ("line()\nwhile True: os.write(1, b'1' * 999)", 1, ProgramFault, "a line of over"),
    ],
    ids=["dies in reply", "dies in request", "hangs in reply", "hangs in request", "never ends"],
)
def test_a_turn_that_is_cut_short_ends_the_process(child, code, size, error, words):
    process = child(code)
    with pytest.raises(error, match=words):
        process.ask(b"." * size + b"\n", 0.2 if error is OutOfTime else 60)
    assert process.has_ended
    with pytest.raises(ProgramFault):
        process.ask(b"\n", 60)
