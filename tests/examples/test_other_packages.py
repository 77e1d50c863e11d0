"""The bots that play OpenSpiel's policies and RLCard's agents, against those packages' states."""

import random
import re
import runpy
import shlex
import shutil

import pytest
from support import ROOT, write

from tournament import Action, load, start_hand

pytestmark = pytest.mark.slow

ALWAYS_RAISING = {
    "from_openspiel": """
        from open_spiel.python.policy import Policy

        class Raising(Policy):
            def __init__(self, game):
                super().__init__(game, [0, 1])

            def action_probabilities(self, state, player_id=None):
                return {action: float(action == max(state.legal_actions()))
                        for action in state.legal_actions()}
    """,
    "from_rlcard": """
        class Raising:
            use_raw = False

            def eval_step(self, state):
                return next(action for action in (1, 0, 3) if action in state["legal_actions"]), {}
    """,
}
EXAMPLES = [("from_openspiel", "pyspiel", "policy"), ("from_rlcard", "rlcard", "agent")]


def needing(package):
    return pytest.importorskip(package, reason="it is in requirements-slow.txt")


def file_of(name):
    return ROOT / f"examples/{name}/{name}.py"


def our_action(hand, word):
    if word == "raise":
        return Action.raise_to(hand.view().min_raise_to)
    return Action.fold() if word == "fold" else Action.call()


def test_a_policy_is_shown_what_openspiel_would_show_it():
    needing("pyspiel")
    example, rng = runpy.run_path(str(file_of("from_openspiel"))), random.Random(1)
    rounds = set()
    for number in range(300):
        theirs, button = example["GAME"].new_initial_state(), number % 2
        deck = rng.sample(range(52), 9)
        cards = [theirs.action_to_string(card)[-2:] for card in deck]
        players = [1 - button, button]  # The seat of each of OpenSpiel's.
        hole = ["".join(cards[2 * players.index(seat) :][:2]) for seat in range(2)]
        keys = {"limit": "fixed", "heads_up_cap": True, "board": "".join(cards[4:])}
        ours = start_hand("holdem", hole=hole, button=button, **keys)
        while not theirs.is_terminal():
            if theirs.is_chance_node():
                theirs.apply_action(deck.pop(0))
                continue
            shown = example["state_of"](ours.view())
            assert ours.actor == players[theirs.current_player()]
            for method in ("information_state_string", "information_state_tensor", "legal_actions"):
                assert getattr(shown, method)() == getattr(theirs, method)()
            assert ours.view().can_raise == (2 in theirs.legal_actions())
            rounds.add(ours.view().round)
            move = rng.choice([*theirs.legal_actions(), *theirs.legal_actions()[-2:] * 3])
            theirs.apply_action(move)
            ours.apply(our_action(ours, ["fold", "call", "raise"][move]))
        assert [ours.payouts[seat] for seat in players] == theirs.returns()
    assert rounds == {0, 1, 2, 3}


def test_an_agent_is_shown_what_rlcard_would_show_it():
    env = needing("rlcard").make("limit-holdem", config={"seed": 1})
    example, rng = runpy.run_path(str(file_of("from_rlcard"))), random.Random(1)
    most_raises = 0
    for _ in range(300):
        button, game = env.reset()[1], env.game
        hole = ["".join(c.rank + c.suit.lower() for c in each.hand) for each in game.players]
        board = "".join(card.rank + card.suit.lower() for card in game.dealer.deck[:-6:-1])
        ours = start_hand("holdem", limit="fixed", hole=hole, board=board, button=button)
        while not env.is_over():
            # RLCard lets either player open a street.
            game.game_pointer = game.round.game_pointer = ours.actor
            shown, theirs = example["state_of"](ours.view()), env.get_state(ours.actor)
            assert shown.pop("obs").tolist() == theirs.pop("obs").tolist()
            assert shown == theirs
            most_raises = max(most_raises, *theirs["raw_obs"]["raise_nums"])
            legal = [w for w in theirs["raw_legal_actions"] if w != "fold" or ours.view().to_call]
            word = rng.choices(legal, [1 if each == "fold" else 6 for each in legal])[0]
            env.step(word, raw_action=True)
            ours.apply(our_action(ours, word))
        assert list(ours.payouts) == (2 * env.get_payoffs()).tolist()
    assert most_raises == 4


@pytest.mark.parametrize(("name", "package", "setting"), EXAMPLES)
def test_ones_own_is_played_as_it_answers(play, tmp_path, name, package, setting):
    needing(package)
    shutil.copytree(file_of(name).parent, tmp_path / name)
    write(tmp_path / name / "mine.py", ALWAYS_RAISING[name])
    mine = {"file": tmp_path / name, setting: "mine:Raising"}
    keys = {"limit": "fixed", "heads_up_cap": True, "on_fault": "raise"}
    run, peer = (play(bots={"a": bot, "r": "random"}, **keys) for bot in (mine, "raiser"))
    assert run.digest == peer.digest


@pytest.mark.parametrize(("name", "package"), [each[:2] for each in EXAMPLES])
def test_the_packages_own_plays_by_the_examples_command(cli, tmp_path, name, package):
    needing(package)
    shutil.copytree(file_of(name).parent, tmp_path / "examples" / name)
    words = shlex.split(re.search(r"tournament (run .*)", file_of(name).read_text())[1])
    assert cli(*words, "hands=400", "cluster=inline", "on_fault=raise", "out=out")[0] == 0
    assert load("out").manifest["bots"] == ["caller", name]
    assert cli("verify", "out", "cluster=inline")[0] == 0
