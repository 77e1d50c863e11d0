"""`tournament solve`: its folder, repeating, going on, and what it refuses."""

import json
import lzma
import os
import re
import shlex
import signal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import by_bot, write

from tournament import InputError
from tournament.bots.strategy_files import load_strategy
from tournament.cli import main
from tournament.solve.problem import read_problem
from tournament.solve.sampled import SampledSolver

PUSH_OR_FOLD = ("stack=20", "bet_sizes=[]", "limp=false")


def strategy(folder):
    return Path(folder, "bot.strategy").read_bytes()


@pytest.mark.parametrize("keys", [PUSH_OR_FOLD, ("variant=kuhn",)], ids=["sampled", "exact"])
def test_a_solve_repeats_from_its_config_and_can_be_made_longer(cli, keys):
    assert cli("solve", *keys, "iterations=3000", "out=whole")[0] == 0
    assert cli("solve", "whole/config.yaml", "iterations=700", "out=parts")[0] == 0
    assert strategy("parts") != strategy("whole")
    assert cli("resume", "parts", "iterations=1900")[0] == 0
    assert cli("solve", *keys, "iterations=3000", "out=parts")[0] == 0
    assert strategy("parts") == strategy("whole")
    assert json.loads(Path("parts/solve.json").read_text())["iterations"] == 3000
    assert "has had 3,000 iterations already" in cli("resume", "parts", "iterations=5")[2]
    assert "with another stack" in cli("solve", *keys, "stack=9", "out=parts")[2]
    assert cli("resume", "parts")[0] == 0
    assert strategy("parts") == strategy("whole")


def test_another_seed_gives_another_strategy(cli):
    for seed in (1, 2):
        cli("solve", *PUSH_OR_FOLD, "iterations=3000", f"seed={seed}", f"out=s{seed}")
    assert strategy("s1") != strategy("s2")


def test_ctrl_c_loses_no_iteration(cli, monkeypatch):
    words = "solve", *PUSH_OR_FOLD, "iterations=5000", "seed=3"
    cli(*words, "out=whole")
    run = SampledSolver.run

    def interrupted(solver, iterations):
        if solver.iterations > 3:
            os.kill(os.getpid(), signal.SIGINT)
        run(solver, iterations)

    with monkeypatch.context() as patch:
        patch.setattr(SampledSolver, "run", interrupted)
        status, out, _ = cli(*words, "out=stopped")
    assert status == 130
    assert "To go on: tournament resume stopped" in out
    assert Path("stopped/state.npz").exists()
    assert "has not finished" in cli("run", "bots=[stopped,tight]", "stack=20", "cluster=inline")[2]
    assert cli("resume", "stopped")[0] == 0
    assert strategy("stopped") == strategy("whole")


def test_without_its_state_a_shorter_solve_does_not_replace_the_bot(cli):
    cli("solve", "variant=kuhn", "iterations=50", "out=bot")
    longer = strategy("bot")
    Path("bot/state.npz").rename("bot/.state.npz.7.partial")
    assert "has had 50 iterations already" in cli("resume", "bot", "iterations=5")[2]
    assert strategy("bot") == longer
    assert "starts again" in cli("resume", "bot", "iterations=60")[1]
    assert not list(Path("bot").glob(".*.partial"))


def test_its_own_keys_can_refer_to_others_and_be_referred_to(cli):
    write(Path("my.yaml"), "variant: kuhn\nn: 7\niterations: ${n}\nout: kuhn${iterations}\n")
    assert cli("solve", "my.yaml")[0] == cli("solve", "my.yaml", "iterations=9")[0] == 0
    for count in (7, 9):
        assert json.loads(Path(f"kuhn{count}/solve.json").read_text())["iterations"] == count


@pytest.mark.parametrize("out", ["solver", "my bot, v2", "Ann's"])
def test_the_command_that_it_prints_plays_its_bot(cli, out):
    said = cli("solve", "variant=kuhn", "iterations=5", f"out={out}")[1]
    words = shlex.split(re.search("tournament (run .*)", said)[1])
    assert cli(*words, "hands=2", "cluster=inline", "report=false", "out=run")[0] == 0
    assert [path.read_bytes() for path in Path("run").rglob("*.strategy")] == [strategy(out)]


def test_a_damaged_state_is_named_and_kept(cli):
    cli("solve", *PUSH_OR_FOLD, "iterations=100", "out=bot")
    Path("bot/state.npz").write_bytes(cut := Path("bot/state.npz").read_bytes()[:500])
    status, _, error = cli("resume", "bot", "iterations=200")
    assert (status, Path("bot/state.npz").read_bytes()) == (2, cut)
    assert "state.npz is damaged" in error


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cluster.memory=200MB", "of memory, and the limit is 200 MB"),
        (
            "bet_sizes=[0.1,0.2,0.3,0.5,1] raise_sizes=[0.2,0.5,1] stack=9000",
            "over 4,000,000 nodes",
        ),
        ("variant=omaha", "too large for exact methods"),
        ("variant=horse", "one game with betting"),
        ("variant=chinese", "one game with betting"),
        ("seats=3", "for two seats"),
        ("variant=kuhn bet_sizes=[1]", "bet_sizes is for hold'em"),
        ("iteration=5", "Did you mean 'iterations'"),
        ("iterations=0", "iterations must be a whole number from 1"),
        ("bet_sizes=[0]", "bet_sizes must be a number from 0.01"),
        ("bins.flop=5", "Give bins whole"),
        ("hands=100", "Its length is iterations=N"),
        ("bots=[tight]", "no use for 'bots'"),
    ],
)
def test_what_cannot_be_solved_is_refused_before_anything_is_written(cli, words, message):
    status, _, error = cli("solve", *words.split(), "out=bot")
    assert status == 2
    assert message in error
    assert not Path("bot").exists()


def test_a_users_folder_is_never_written_in(cli):
    write(Path("mine/notes.txt"), "mine")
    assert "already exists" in cli("solve", "variant=kuhn", "out=mine")[2]
    assert os.listdir("mine") == ["notes.txt"]


def test_a_run_keeps_the_strategy_alone_and_repeats_without_the_solve(cli, play):
    cli("solve", "variant=kuhn", "out=bot")
    run = play(bots=["bot", "random"], variant="kuhn", hands=20_000)
    assert by_bot(run, "ci_low")["bot"] > 0
    assert [path.name for path in (run.path / "bots/bot").iterdir()] == ["bot.strategy"]
    Path("bot").rename("moved")
    assert cli("verify", run.path, "cluster=inline")[0] == 0


@pytest.mark.parametrize("stack", [1, 2, 3])
def test_a_stack_that_the_blinds_take_can_be_solved_and_played(cli, play, stack):
    assert cli("solve", f"stack={stack}", "limp=false", "iterations=100", "out=bot")[0] == 0
    assert sum(by_bot(play(bots=["bot", "random"], stack=stack), "chips").values()) == 0


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solve") / "bot"
    assert main(["solve", *PUSH_OR_FOLD, "iterations=100", "seed=1", f"out={folder}"]) == 0
    return folder


def test_the_commands_for_runs_say_what_a_solve_is(cli, solved):
    for words in (["report", solved], ["verify", solved], ["run", solved / "config.yaml"]):
        status, _, error = cli(*words)
        assert (status, "is a bot" in error) == (2, True), words


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ("variant=omaha", "only for hold'em or a small game"),
        ("variant=leduc limit=no_limit", "only for hold'em or a small game"),
        ("variant=chinese", "only for a game with betting"),
        ("seats=3 stack=20", "only for seats=2"),
        ("variant=kuhn", "tournament solve variant=kuhn out="),
    ],
)
def test_at_another_table_a_solve_is_advised_only_if_it_would_work(cli, solved, keys, advice):
    error = cli("run", f"bots=[{solved},random]", *keys.split())[2]
    assert advice in error
    assert ("out=" in error) == ("out=" in advice)


@settings(max_examples=25)
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_a_damaged_strategy_is_refused_or_is_still_a_bot(solved, where, change, is_packed):
    """Damage to the packed file is always found. Inside it, a weight may be any number."""
    content = strategy(solved)
    data = bytearray(content if is_packed else lzma.decompress(content))
    data[int(where**3 * len(data))] ^= change
    path = solved.parent / "damaged.strategy"
    path.write_bytes(data if is_packed else lzma.compress(data, preset=0))
    context = read_problem(solved / "config.yaml", {}).context
    try:
        bot = load_strategy(path, "damaged", context)
    except InputError as error:
        assert "damaged" in str(error)  # noqa: PT017
    else:
        assert not is_packed
        assert bot.states_policy
