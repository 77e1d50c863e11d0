"""Bots that state the probabilities of their moves."""

import math
import random
import sys
from collections import Counter
from contextlib import closing
from fractions import Fraction

import numpy as np
import pytest
from random_play import random_action, random_table
from support import BETTING_GAMES, act, by_bot, write, write_bot

from engine_ext.bindings.asking import native_action, native_policy
from engine_ext.bots.native_bot import NativeBot
from tournament import Action, Bot, IllegalAction, InputError, start_hand
from tournament.bots.policies import Policies
from tournament.planning.plan import make_plan

FOLD, CALL = Action.fold(), Action.call()

# One policy, as each kind of bot states it.
PLAIN = """
    from tournament import Action, Bot

    class Mine(Bot):
        def __init__(self):
            self._policy = [0.125, 0.375, 0.5]

        def policy(self, obs):
            fold, call, bet = self._policy
            if not obs.can_raise:
                return {Action.call(): call + bet, Action.fold(): fold}
            least = Action.raise_to(obs.min_raise_to)
            return {least: bet, Action.fold(): fold, Action.call(): call}
"""
BATCHED = """
    import numpy as np
    from tournament import BatchBot

    class Mine(BatchBot):
        def policy(self, batch):
            bets = batch.legal[:, [self.RAISE]]
            return np.where(bets, [0.125, 0.375, 0.5, 0, 0, 0], [0.125, 0.875, 0, 0, 0, 0])
"""
PROGRAM = """
    import json, sys

    for line in sys.stdin:
        obs = json.loads(line)
        answer = READY
        if obs["type"] == "decision":
            bet = 0.5 * obs["can_raise"]
            policy = [
                {"action": "call", "probability": 0.875 - bet},
                {"action": "fold", "probability": 0.125},
                {"action": "raise_to", "amount": obs["min_raise_to"], "probability": bet},
            ]
            answer = ANSWER
        print(json.dumps(answer), flush=True)
"""


def program(folder, answer='{"policy": policy}', ready='{"ready": True, "states_policy": True}'):
    write(folder / "mine" / "main.py", PROGRAM.replace("READY", ready).replace("ANSWER", answer))
    write(folder / "mine" / "bot.yaml", f"{{command: [{sys.executable}, main.py], protocol: json}}")
    return folder / "mine"


def of_kind(kind, folder):
    """The bot's path, and the keys that it needs."""
    if kind == "program":
        return program(folder), {}
    source = BATCHED if "batched" in kind else PLAIN
    if "async" in kind:
        source = source.replace("def policy", "async def policy")
    return write(folder / "mine.py", source), {"isolate": "isolated" in kind}


def policy_bot(path, body, members=""):
    write_bot(path, body, "import random, time", members)
    return write(path, path.read_text().replace("def act", "def policy"))


def asked(bot, views, **keys):
    plan = make_plan(
        None, {"bots": {"it": str(bot), "other": "caller"}, "cluster": "inline"} | keys
    )
    with closing(plan.job.context()) as context:
        return Policies("it", plan.job.bots["it"], context).at(views)


def stating(policy):
    return type("Mine", (Bot,), {"policy": lambda self, obs: policy})()


KINDS = ["batched", "async", "isolated", "program", "isolated batched", "isolated async"]


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_bot_plays_a_policy_alike(play, tmp_path, kind):
    keys = {"hands": 60, "match_length": 30, "duplicate": True, "share_deals": True}
    keys |= {"max_block": 60, "limit": "fixed"}
    plain = play(bots=[of_kind("plain", tmp_path / "plain")[0], "raiser"], **keys)
    bot, more = of_kind(kind, tmp_path)
    run = play(bots=[bot, "raiser"], **keys, **more)
    assert (run.digest, by_bot(run, "faults")["mine"]) == (plain.digest, 0)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["plain", *KINDS])
def test_every_kind_of_bot_can_be_asked_for_its_policy(tmp_path, kind):
    bot, keys = of_kind(kind, tmp_path)
    views = [act(start_hand("kuhn"), moves).view() for moves in ("", "1")]
    expected = [{CALL: 0.5, Action.raise_to(1): 0.5}, {FOLD: 0.125, CALL: 0.875}]
    assert asked(bot, views, variant="kuhn", **keys) == expected


def test_moves_come_as_often_as_stated_and_apart_from_earlier_ones():
    bot = stating({CALL: 0.3, Action.raise_to(30): Fraction(1, 2), FOLD: np.float32(0.2)})
    deals = (start_hand(seed=seed) for seed in range(1500))
    pairs = Counter((bot.act(hand.view()), bot.act(act(hand, "4 8").view())) for hand in deals)
    chances = {FOLD: 0.2, CALL: 0.3, Action.raise_to(30): 0.5}
    for first in chances:
        for second in chances:
            expected = 1500 * chances[first] * chances[second]
            assert pairs[first, second] == pytest.approx(expected, abs=4 * math.sqrt(expected))


def test_the_drawn_action_keeps_its_note_and_an_impossible_one_may_be_illegal():
    bot = stating({Action.raise_to(1): 0, Action.call(note="why"): 1})
    assert bot.act(start_hand().view()).note == "why"


def test_what_rounding_puts_below_0_is_0():
    rest = 1 - 0.9 - 0.1
    assert rest < 0
    assert stating({FOLD: rest, CALL: 1}).act(start_hand().view()) == CALL


def test_what_rounding_puts_below_0_is_0_in_a_batch(play, tmp_path):
    row = "[1 - 0.9 - 0.1, 1, 0, 0, 0, 1 - 0.9 - 0.1]"
    source = BATCHED.replace("return np.where", f"return [{row}] * len(batch)  #")
    keys = {"variant": "kuhn", "hands": 20, "seed": 1}
    run = play(bots=[write(tmp_path / "mine.py", source), "caller"], **keys)
    assert (len(run.incidents), set(run.standings["chips"])) == (0, {0})


def test_an_attribute_that_hides_the_method_is_named():
    bot = stating({CALL: 1})
    bot.policy = {}
    with pytest.raises(TypeError, match="hides the method policy"):
        bot.act(start_hand().view())


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({CALL: 0.5, FOLD: 0.49}, "add up to 0.99, and not to 1"),
        ({CALL: 1, FOLD: 1}, "add up to 2,"),
        ({}, "add up to 0,"),
        ({CALL: 0.5, Action.call(note="again"): 0.5}, "two actions are equal"),
        ({CALL: math.nan}, "a probability of nan"),
        ({CALL: math.inf}, "a probability of inf"),
        ({CALL: 1.5, FOLD: -0.5}, "a probability of -0.5"),
        ({CALL: 1 - 1e-9, Action.raise_to(3): 1e-9}, "cannot raise to 3. Legal: fold, call 1"),
        ({Action.give_up([]): 1}, "cannot play"),
        ({"call": 1}, "must be an Action"),
        ({CALL: "1"}, "must give a number"),
        ({CALL: None}, "must give a number"),
        ([0.5, 0.5], "must be a dict"),
        (CALL, "must be a dict"),
        (None, "must be a dict"),
    ],
)
def test_a_careless_policy_is_refused(policy, message):
    with pytest.raises(IllegalAction, match=message):
        stating(policy).act(start_hand().view())


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("isolate", [False, True])
def test_a_careless_policy_is_a_fault_that_points_at_it(play, tmp_path, isolate):
    bot = policy_bot(tmp_path / "mine.py", "return {Action.call(): 0.7}")
    incident = play(bots=[bot, "caller"], hands=4, isolate=isolate).incidents.row(0, named=True)
    assert (incident["kind"], "add up to 0.7" in incident["message"]) == ("illegal_action", True)
    assert "line 5, in policy" in incident["traceback"]


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("np.full((len(batch), 6), 0.2)", "does not add up to 1"),
        ("np.full((len(batch), 6), np.nan)", "from 0 to 1"),
        ("np.tile([-1, 2, 0, 0, 0, 0], (len(batch), 1))", "from 0 to 1"),
        ("np.full((len(batch), 6), 1 / 6)", "no raise is legal"),
        ("np.full((len(batch), 3), 1 / 3)", "of shape (1, 6)"),
        ("None", "must be numbers"),
        ("batch.legal / batch.legal.sum(1, keepdims=True), batch.pot * 9", "no legal total"),
    ],
)
def test_a_careless_batch_is_a_fault(play, tmp_path, answer, message):
    source = BATCHED.replace("return np.where", f"return {answer}  #")
    bots = [write(tmp_path / "mine.py", source), "raiser"]
    messages = play(variant="kuhn", bots=bots, hands=4).incidents["message"]
    assert any(message in each for each in messages.drop_nulls())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"answer": '{"policy": policy[:1] * 2}'}, "Action.call() twice"),
        ({"answer": '{"policy": policy[:1]}'}, "add up to"),
        ({"answer": '{"policy": {"call": 1}}'}, "must be a list"),
        ({"answer": '{"policy": [{"action": "call", "probability": float("nan")}]}'}, "of nan"),
        ({"ready": '{"ready": True}'}, '"states_policy": true'),
    ],
)
def test_a_careless_program_has_faults(play, tmp_path, keys, message):
    run = play(bots=[program(tmp_path, **keys), "caller"], hands=2)
    assert message in run.incidents["message"][0]


@pytest.mark.slow
def test_a_program_may_still_send_a_field_called_policy(play, tmp_path):
    bot = program(tmp_path, '{"action": "call", "policy": "v2"}', '{"ready": True}')
    run = play(bots=[bot, "caller"], hands=20)
    assert (by_bot(run, "faults")["mine"], by_bot(run, "chips")["mine"]) == (0, 0)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "source",
    [
        "class Base(Bot):\n def policy(self): return Action.call()\n"
        "class Mine(Base):\n def act(self, obs): return self.policy()",
        "class Mine(Bot):\n def __init__(self): self.policy = [Action.call()]\n"
        " def act(self, obs): return self.policy[0]",
        "class Mine(Bot):\n async def policy(self): ...\n def act(self, obs): return Action.call()",
        "class Mixin:\n policy = Action.call()\n"
        "class Mine(Bot, Mixin):\n def act(self, obs): return self.policy",
        "class Mine(BatchBot):\n def policy(self, n): return [1] * n\n"
        " def act(self, batch): return self.policy(len(batch))",
    ],
)
def test_beside_act_the_name_policy_is_the_bots_own(play, tmp_path, source):
    bot = write(tmp_path / "mine.py", f"from tournament import Action, BatchBot, Bot\n{source}")
    run = play(bots=[bot, "caller"], hands=20)
    assert (by_bot(run, "faults")["mine"], by_bot(run, "chips")["mine"]) == (0, 0)
    spec = make_plan(None, {"bots": [bot, "caller"], "cluster": "inline"}).job.bots["mine"]
    assert (spec.states_policy, spec.waits) == (False, False)


def test_which_built_in_bots_state_their_policy():
    bots = make_plan(None, {"cluster": "inline"}).job.bots
    stated = {name for name, bot in bots.items() if bot.states_policy}
    assert stated == {"folder", "caller", "raiser", "random"}
    with pytest.raises(InputError, match="does not state its policy"):
        asked("tight", [])


def test_the_built_in_policies_are_as_the_manual_says():
    views = [act(start_hand(), moves).view() for moves in ("", "c", "200")]
    to = Action.raise_to
    assert asked("folder", views) == [{FOLD: 1}, {CALL: 1}, {FOLD: 1}]
    assert asked("caller", views) == [{CALL: 1}] * 3
    assert asked("raiser", views) == [{to(4): 1}, {to(4): 1}, {CALL: 1}]
    moves = [[FOLD, CALL, to(6), to(200)], [CALL, to(6), to(200)], [FOLD, CALL]]
    assert asked("random", views) == [dict.fromkeys(each, 1 / len(each)) for each in moves]


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("game", BETTING_GAMES)
def test_random_makes_just_the_bets_that_it_states(game):
    bot, rng = NativeBot("random", {}, False), random.Random(game)
    for _ in range(10):
        hand = start_hand(game, **random_table(rng, game))
        while not hand.is_over:
            obs = hand.view()
            if obs.decision in ("bet", "bring_in", "open") and rng.random() < 0.2:
                made = {native_action(bot, obs.sample_hand(n).view()) for n in range(60)}
                assert native_policy(bot, obs) == dict.fromkeys(made, 1 / len(made))
            hand.apply(random_action(rng, obs))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chance", "members", "status", "words"),
    [
        ("obs.hole[0].rank / 14", "", 0, "depends on obs alone"),
        ("self.rng.random()", "", 1, "depends on more than obs"),
        ("random.random()", "", 1, "depends on more than obs"),
        ("time.time() * 1000 % 1", "", 1, "depends on more than obs"),
        ("1 / (len(self.seen) + 1)", "seen = ()\ndef hand_ended(self, _): self.seen += (1,)", 1,
         "depends on more than obs"),
        ("0.5", "def hand_ended(self, _): print('done')", 0, "depends on obs alone"),
        ("obs.equity(20)", "", 0, "varies with the random samples"),
        ("2", "", 1, "failed to state its policy"),
    ],
)  # fmt: skip
def test_check_bot_says_what_a_policy_depends_on(cli, tmp_path, chance, members, status, words):
    body = f"chance = {chance}\nreturn {{Action.call(): chance, Action.fold(): 1 - chance}}"
    found, output, _ = cli("check-bot", policy_bot(tmp_path / "m.py", body, members), "hands=16")
    assert (found, words in output) == (status, True), output


@pytest.mark.slow
def test_an_async_policy_waits_beside_others(play, tmp_path):
    source = PLAIN.replace("def policy(self, obs):", "async def policy(self, obs):\n"
                           "            await __import__('asyncio').sleep(0.01)")  # fmt: skip
    entry = {"file": str(write(tmp_path / "mine.py", source)), "resources": {"concurrency": 8}}
    run = play(bots={"mine": entry, "other": "caller"}, hands=24)
    assert (by_bot(run, "hands")["mine"], by_bot(run, "faults")["mine"]) == (24, 0)
