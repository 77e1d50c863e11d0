"""Asking a built-in bot for its move from Python."""

import pickle
import shutil

import pytest
from support import GAMES, act, by_bot, write_bot

from engine_ext.bindings.asking import table_of
from tournament import Action, InputError, load_bot, start_hand
from tournament.planning.plan import make_plan
from tournament.solve.exact import ExactSolver

CHOICES = ("bring_in", "draw", "discard", "pass", "swap", "rows")


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("tight", {}),
        ("loose", {"variant": "stud7", "seats": 4}),
        ("equity", {"variant": "deuce_triple"}),
        ("tight", {"format": "ring", "stack": 20, "seats": 4}),
        ("equity", {"variant": "leduc", "isolate": True}),
    ],
)
def test_a_bot_that_asks_a_built_in_one_plays_as_it_does(play, tmp_path, name, keys):
    """It must not bluff, since the two draw different random numbers."""
    members = [f"def __init__(self): self.inner = load_bot('{name}', bluff=0)"]
    members += [f"def choose_{choice}(self, obs): return self.act(obs)" for choice in CHOICES]
    members += ["def choose_big_bet(self, obs): return False"]
    head = "from tournament import load_bot"
    mine = write_bot(tmp_path / "mine.py", "return self.inner.act(obs)", head, "\n".join(members))
    keys = keys | {"luck": False, "match_length": 50, "max_block": 200}
    native = play(bots={"a": {"builtin": name, "bluff": 0}, "b": "random"}, **keys)
    asking = play(bots={"a": str(mine), "b": "random"}, **keys)
    assert (asking.digest, by_bot(asking, "faults")["a"]) == (native.digest, 0)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("game", [*GAMES, "kuhn"])
def test_every_answer_is_legal(game):
    for seed, name in enumerate(["random", "raiser", "folder", "equity"] * 3):
        hand, bot = start_hand(game, seed=seed, stacks=[40, 25]), load_bot(name)
        while not hand.is_over:
            assert table_of(hand.view())[1] == ((0, 0) if game == "chinese" else (40, 25))
            hand.apply(bot.act(hand.view()))
        assert sum(hand.payouts) == 0


def test_a_policy_and_the_moves_drawn_from_it():
    bot = pickle.loads(pickle.dumps(load_bot("random")))
    views = [act(start_hand(seed=seed), "200").view() for seed in range(400)]
    assert bot.policy(views[0]) == {Action.fold(): 0.5, Action.call(): 0.5}
    assert [bot.act(obs) for obs in views].count(Action.fold()) == pytest.approx(200, abs=40)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: load_bot("tihgt"), "Did you mean 'tight'"),
        (lambda: load_bot("tight", bluf=0), "Did you mean 'bluff'"),
        (lambda: load_bot("tight", bluff=2), "bluff"),
        (lambda: load_bot("tight", bluff=[0]), "must be a number"),
        (lambda: load_bot("equity").policy(start_hand().view()), "does not state its policy"),
    ],
)
def test_a_mistake_is_named(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_a_seat_that_is_not_to_act_has_no_move():
    with pytest.raises(ValueError, match="seat 0 is not to act"):
        load_bot("caller").act(start_hand().view(0))


@pytest.mark.slow
def test_a_solved_folder_can_be_asked_and_goes_with_a_bot_that_asks_it(cli, play, tmp_path):
    context = make_plan(None, {"variant": "kuhn", "cluster": "inline"}).job.context()
    solver = ExactSolver(context.game, context.stacks)
    solver.run(2000)
    (solved := tmp_path / "mine" / "solved").mkdir(parents=True)
    solver.save(solved, context, {})
    # In every equilibrium the second player calls with a queen one time in three.
    obs = act(start_hand("kuhn", hole=["Js", "Qs"]), "1").view()
    assert load_bot(solved).policy(obs)[Action.call()] == pytest.approx(1 / 3, abs=0.01)
    with pytest.raises(InputError, match="was made for variant=kuhn"):
        load_bot(solved).act(start_hand("leduc").view())
    members = "def __init__(self): self.inner = load_bot('solved')"
    head = "from tournament import load_bot"
    mine = write_bot(solved.with_name("mine.py"), "return self.inner.act(obs)", head, members)
    run = play(variant="kuhn", bots=[mine, "random"], hands=4000)
    assert (by_bot(run, "ci_low")["mine"] > 0, by_bot(run, "faults")["mine"]) == (True, 0)
    shutil.rmtree(solved)
    assert cli("verify", run.path, "cluster=inline")[0] == 0
