"""A new kind of bot, or a new protocol, takes one class and one line that registers it."""

import sys
from dataclasses import dataclass, replace

import pytest
from support import by_bot, write

import tournament
from tournament import Action, Bot, InputError
from tournament.bots.kinds.registry import KINDS
from tournament.bots.protocols.registry import PROTOCOLS
from tournament.bots.protocols.remote import Program
from tournament.bots.spec import BotSpec
from tournament.config import checks
from tournament.processes.process import Process


def action_named(move, obs):
    if move == "raise" and obs.can_raise:
        return Action.raise_to(obs.min_raise_to)
    return Action.fold() if move == "fold" and obs.to_call else Action.call()


class ByTable(Bot):
    def __init__(self, facing_a_bet, otherwise):
        self.facing_a_bet, self.otherwise = facing_a_bet, otherwise

    def act(self, obs):
        return action_named(self.facing_a_bet if obs.to_call else self.otherwise, obs)


@dataclass(frozen=True, kw_only=True)
class TableBot(BotSpec):
    """A bot whose entry lists its moves: one for when it faces a bet, and one for when not."""

    key = "moves"
    example = "moves: [MOVE, MOVE]"

    moves: list[str]

    @classmethod
    def checked(cls, label, entry):
        entry = super().checked(label, entry)
        check = checks.list_of(checks.one_of(["fold", "call", "raise"]), 2, 2)
        return entry | {"moves": check(f"{label}.moves", entry["moves"])}

    @classmethod
    def from_entry(cls, entry, gather):
        return cls(moves=entry["moves"])

    def factory(self, context):
        return lambda rng: ByTable(self.settings.get("facing_a_bet", self.moves[0]), self.moves[1])


@dataclass(frozen=True, kw_only=True)
class FileBot(BotSpec):
    """The same, with the moves in a file."""

    key = "chart"
    example = "chart: PATH.chart"
    suffix = ".chart"

    moves: tuple[str, ...] = ()

    @classmethod
    def from_entry(cls, entry, gather):
        path = cls.split(entry["chart"])[0]
        return cls(sources=gather(path.parent, path.name, []))

    def after_preflight(self, name, context):
        moves = (self.sources.home / self.sources.main).read_text().split()
        if len(moves) != 2:
            raise InputError(f"the chart of {name} must have two moves.")
        return replace(self, moves=tuple(moves))

    def factory(self, context):
        return lambda rng: ByTable(*self.moves)


class WordProgram(Program):
    """A program that is told the chips to call, and answers with a word."""

    def _start(self, folder, context):
        self._process = Process.start(self._command, folder, context.groups, talks=True)

    def act(self, obs):
        with self._process.turn(self._clock.seconds):
            self._process.send(b"%d\n" % obs.to_call)
            return action_named(self._process.read_line().decode(), obs)


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "words", WordProgram)
    KINDS.extend([TableBot, FileBot])
    yield
    del KINDS[-2:]


def table_entry(tmp_path):
    return {"mine": {"moves": ["raise", "raise"]}}


def file_entry(tmp_path):
    return str(write(tmp_path / "own/mine.chart", "raise raise"))


def folder_entry(tmp_path):
    return str(write(tmp_path / "own/mine/bot.chart", "raise raise").parent)


def program_entry(tmp_path):
    write(tmp_path / "own/main.py", "import sys\nfor line in sys.stdin: print('raise')")
    command = [sys.executable, "-S", "main.py"]
    return {"mine": {"command": command, "protocol": "words", "folder": str(tmp_path / "own")}}


@pytest.mark.mostly_slow(2)
@pytest.mark.parametrize("entry", [table_entry, file_entry, folder_entry, program_entry])
def test_a_new_sort_of_bot_runs_saves_verifies_and_repeats(play, cli, tmp_path, entry):
    keys = {"limit": "fixed", "hands": 40, "luck": False, "match_length": 20}
    run = play(bots=[entry(tmp_path), "tight"], **keys)
    twin = play(bots={"mine": "raiser", "tight": "tight"}, **keys)
    assert by_bot(run, "rate") == by_bot(twin, "rate")
    assert run.digest == twin.digest
    if (tmp_path / "own").exists():
        (tmp_path / "own").rename(tmp_path / "gone")
    assert cli("verify", run.path)[0] == 0
    assert tournament.run(run.path / "config.yaml", out=tmp_path / "again").digest == run.digest


def test_a_new_kind_has_grids_and_overrides(play):
    entry = {"moves": ["raise", "raise"], "grid": {"facing_a_bet": ["call", "fold"]}}
    run = play(bots={"m": entry}, luck=False, **{"bots.m.moves": ["call", "call"]})
    names = {"m(facing_a_bet=call)": "caller", "m(facing_a_bet=fold)": "folder"}
    assert by_bot(run, "rate") == by_bot(play(bots=names, luck=False), "rate")
    assert run.config["bots"]["m"] == entry | {"moves": ["call", "call"]}


def test_compare_sees_a_change_in_a_new_kinds_file(play, cli, tmp_path):
    first = play(bots=[write(tmp_path / "m.chart", "call call"), "caller"])
    second = play(bots=[write(tmp_path / "m.chart", "fold call"), "caller"])
    assert "bots.m.files: m.chart" in cli("compare", first.path, second.path)[1]


@pytest.mark.parametrize(
    ("bot", "keys", "message"),
    [
        ({"m": {"moves": ["call", "cal"]}}, {}, "bots.m.moves 'cal'. Did you mean 'call'"),
        ({"m": {"depth": 2}}, {}, r"with `chart: PATH.chart`, .* or `moves: \[MOVE, MOVE\]`"),
        ({"m": {"moves": ["call", "call"]}}, {"isolate": True}, "cannot have a process of its own"),
        ("short.chart", {}, "must have two moves"),
        ("short", {}, "Did you mean 'short.chart'"),
        ("other", {}, "give a .py or .so or .chart file"),
        ({"m": {"command": ["true"]}}, {}, "`protocol: mit` or `protocol: words`"),
    ],
)
def test_bad_entries_are_refused_in_words_that_know_the_new_ones(
    play, tmp_path, monkeypatch, bot, keys, message
):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "short.chart", "call")
    with pytest.raises(InputError, match=message):
        play(bots=[bot, "caller"], **keys)


def test_a_new_kinds_key_can_still_be_a_python_bots_setting(play, tmp_path):
    text = """
        from tournament import Action, Bot
        class Mine(Bot):
            def __init__(self, moves: int, chart: str):
                assert (moves, chart) == (3, "none")
            def act(self, obs):
                return Action.call()
    """
    entry = {"file": write(tmp_path / "m.py", text), "moves": 3}
    run = play(bots=[entry, "caller"], hands=4, **{"bots.m.chart": "none"})
    assert run.config["bots"]["m"] == {"file": "bots/m/m.py:Mine", "moves": 3, "chart": "none"}
