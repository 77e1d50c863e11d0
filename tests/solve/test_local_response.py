"""Local best response, against published figures and a slow version of its rule."""

import random
import shutil
import sys
from itertools import combinations

import pytest
from support import DECK, act, by_bot, write

from engine_ext.bindings.rng import Rng
from tournament import Action, InputError, rank_hand, start_hand
from tournament.planning.plan import make_plan
from tournament.solve.exact import ExactSolver
from tournament.solve.local_response import save_local_response

CALL, FOLD = Action.call(), Action.fold()
# It bets its pairs and folds the rest, most of the time.
PLAIN = """
    from tournament import Action, Bot
    from helper import SURE

    class Mine(Bot):
        def __init__(self, weak: float = 0.5):
            self.weak = weak

        def policy(self, obs):
            ranks = [card.rank for card in obs.hole + obs.board]
            strong = SURE if ranks.count(ranks[0]) + ranks.count(ranks[1]) > 2 else self.weak
            if obs.to_call or not obs.can_raise:
                return {Action.call(): strong, Action.fold(): 1 - strong}
            return {Action.raise_to(obs.min_raise_to): strong, Action.call(): 1 - strong}
"""
CALLERS = {
    "plain": "class Mine(Bot):\n def policy(self, obs): return {Action.call(): 1}",
    "batched": "class Mine(BatchBot):\n def policy(self, b): return [[0, 1, 0, 0, 0, 0]] * len(b)",
}
PROGRAM = """
    import sys
    for line in sys.stdin:
        print('{"ready": true, "states_policy": true, "action": "call"}', flush=True)
"""


def response_to(target, folder, keys=None, **settings):
    bots = {"it": target if isinstance(target, dict) else str(target), "other": "caller"}
    plan = make_plan(None, {"bots": bots, "cluster": "inline"} | (keys or {}))
    save_local_response(folder / "response", plan.job.bots["it"], **settings)
    return folder / "response"


def pairs_bot(folder):
    write(folder / "bot" / "helper.py", "SURE = 0.875")
    return {"file": str(write(folder / "bot" / "mine.py", PLAIN)), "weak": 0.25}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "rounds", "big_blinds", "margin"),
    [
        ("folder", [1, 2, 3, 4], 0.75, 0),
        ("folder", [3, 4], 0.75, 0),
        ("caller", [1, 2, 3, 4], 34.0, 0.5),
        ("caller", [3, 4], 49.0, 0.4),
    ],
)
def test_the_published_figures(play, tmp_path, target, rounds, big_blinds, margin):
    """They are for 200 big blinds, with fold, call, a pot-size raise and all in."""
    response = response_to(target, tmp_path, rounds=rounds, bet_sizes=[1, "all_in"])
    run = play(bots=[response, target], stack=400, hands=30_000 if margin else 200, luck=margin > 0)
    rate, top = (by_bot(run, column)["response"] / 100 for column in ("rate", "ci_high"))
    print(f"{target}, rounds {rounds}: {rate:.2f} give or take {top - rate:.2f}")
    assert rate == pytest.approx(big_blinds, abs=margin and margin + top - rate)
    assert top - rate < 1.5 or not margin


def slow_values(moves, hole, board, policy):
    """What each river move gains over a fold, by the paper's formulas. We are seat 0."""
    hand = act(start_hand(hole=[hole, ""], board=board, seed=0), " ".join(moves))
    obs, own = hand.view(), rank_hand(hole, board)
    totals = {min(obs.bets[1] + obs.pot + obs.to_call, obs.max_raise_to), obs.max_raise_to}
    values, whole = dict.fromkeys([CALL, *map(Action.raise_to, totals)], 0), 0
    for other in combinations([card for card in DECK if card not in hole + board], 2):
        weight, again = 1, start_hand(hole=[hole, other], board=board)
        for move in moves:
            action = CALL if move == "c" else Action.raise_to(int(move))
            weight *= policy(again.view()).get(action, 0) if again.actor == 1 else 1
            again.apply(action)
        theirs = rank_hand(other, board)
        wins = ((own > theirs) + (own >= theirs)) / 2
        whole += weight
        values[CALL] += weight * (wins * obs.pot - (1 - wins) * obs.to_call)
        for total in totals:
            more = total - obs.bets[1]
            folds = policy(again.after(Action.raise_to(total)).view())[FOLD]
            called = wins * (obs.pot + more) - (1 - wins) * (obs.to_call + more)
            values[Action.raise_to(total)] += weight * (folds * obs.pot + (1 - folds) * called)
    values = {action: value / whole for action, value in values.items()}
    return obs, values | {FOLD: 0} if obs.to_call else values


@pytest.mark.slow
def test_on_the_river_it_makes_the_move_that_a_slow_count_finds_best(tmp_path):
    target = pairs_bot(tmp_path)
    response = response_to(target, tmp_path, bet_sizes=[1, "all_in"])
    job = make_plan(None, {"bots": [response, target], "cluster": "inline"}).job
    makers = {name: bot.factory(job.context()) for name, bot in job.bots.items()}
    rng, kinds = random.Random(1), set()
    for _ in range(30):
        cards = rng.sample(DECK, 7)
        rounds = [rng.choice(["c c", "c 2 c", "30 c"]) for _ in range(2)]
        moves = " ".join(["c c", *rounds, rng.choice(["", "c 2"])]).split()
        obs, values = slow_values(moves, cards[:2], cards[2:], makers["mine"](Rng()).policy)
        action = makers["response"](Rng()).act(obs)
        assert values[action] == pytest.approx(max(values.values()), abs=1e-6)
        kinds.add((action.kind, action.amount == obs.max_raise_to))
    assert len(kinds) >= 3


def test_it_takes_the_blinds_from_a_bot_that_always_folds(play, tmp_path):
    run = play(bots=[response_to("folder", tmp_path), "folder"], hands=20, luck=False)
    assert by_bot(run, "rate")["response"] == 75


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["plain", "batched", "isolated", "program"])
def test_it_plays_alike_against_every_kind_of_target(play, tmp_path, kind):
    if kind == "program":
        write(tmp_path / "it" / "main.py", PROGRAM)
        write(
            tmp_path / "it" / "bot.yaml",
            f"{{command: [{sys.executable}, main.py], protocol: json}}",
        )
    else:
        source = CALLERS.get(kind, CALLERS["plain"])
        write(tmp_path / "it" / "bot.py", f"from tournament import Action, BatchBot, Bot\n{source}")
    keys = {"hands": 6, "match_length": 3, "max_block": 6, "clock.seconds": 100}
    native = play(bots=[response_to("caller", tmp_path / "native"), "caller"], **keys)
    response = response_to(tmp_path / "it", tmp_path)
    shutil.rmtree(tmp_path / "it")
    run = play(bots=[response, "caller"], isolate=kind == "isolated", **keys)
    assert (run.digest, by_bot(run, "faults")["response"]) == (native.digest, 0)


@pytest.mark.slow
def test_a_native_target_is_asked_as_a_python_one_is(play, tmp_path):
    source = """
        from tournament import Bot, load_bot

        class Mine(Bot):
            policy = load_bot("random").policy
    """
    targets = {"native": "random", "python": write(tmp_path / "mine.py", source)}
    runs = [
        play(bots=[response_to(target, tmp_path / name), "random"], hands=100)
        for name, target in targets.items()
    ]
    assert (runs[0].digest, by_bot(runs[1], "faults")["response"]) == (runs[1].digest, 0)


@pytest.mark.slow
def test_it_wins_on_the_workers_and_its_run_repeats_without_its_folder(cli, play, tmp_path):
    target = pairs_bot(tmp_path)
    response = response_to(target, tmp_path)
    run = play(bots=[response, target], hands=120, cluster="local")
    assert (by_bot(run, "rate")["response"] > 100, by_bot(run, "faults")["response"]) == (True, 0)
    shutil.rmtree(response)
    assert cli("verify", run.path, "cluster=inline")[0] == 0
    assert cli("compare", run.path, run.path)[0] == 0


@pytest.mark.slow
def test_it_has_no_faults_against_another_opponent_or_with_other_stakes(play, tmp_path):
    response = response_to("random", tmp_path, rounds=[1, 2, 3, 4])
    tables = [{"stack": [7, 31], "ante": 1}, {"limit": "fixed"}, {"variant": "short_deck"}]
    for keys in [*tables, {"limit": "pot", "ante": 2, "ante_by": "big_blind", "stack": [30, 3]}]:
        run = play(bots=[response, "random", "loose"], hands=40, **keys)
        assert by_bot(run, "faults")["response"] == 0


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        ({}, {"variant": "omaha"}, "two hole cards and a board"),
        ({}, {"seats": 3}, "heads-up"),
        ({"local_response": {"builtin": "tight"}}, {}, "states its policy"),
        ({"local_response": "caller"}, {}, "must be a mapping"),
        ({"local_response": {}}, {}, "must hold a bot's entry"),
        ({"local_response": {"file": "../mine.py"}}, {}, "must lie within"),
        ({"rounds": [5]}, {}, "cannot act in round 5"),
        ({"bet_sizes": ["pot"]}, {}, "a share of the pot, or all_in"),
        ({"round": [1]}, {}, "Did you mean 'rounds'"),
    ],
)
def test_what_cannot_work_is_refused(play, change, keys, message):
    entry = {"local_response": {"builtin": "caller"}} | change
    with pytest.raises(InputError, match=message):
        play(bots={"response": entry, "other": "caller"}, **keys)


@pytest.mark.slow
def test_it_wins_no_more_from_a_solved_bot_than_the_exact_best_response(cli, play, tmp_path):
    phases = [{"deal_down": 2}, {"bet": 1}, {"board": 1}, {"bet": 2}, "showdown"]
    game = {"name": "tiny", "ranks": "TJQK", "suits": 2, "unit": "chips", "phases": phases}
    keys = {"variant": game, "max_raises": 1, "heads_up_cap": True}
    context = make_plan(None, keys | {"cluster": "inline"}).job.context()
    solver = ExactSolver(context.game, context.stacks)
    solver.run(2)
    (solved := tmp_path / "solved").mkdir()
    solver.save(solved, context, {})
    run = play(bots=[response_to(solved, tmp_path, keys), solved], hands=40_000, **keys)
    assert 0 < by_bot(run, "ci_low")["response"] < 100 * solver.exploitability()
    shutil.rmtree(tmp_path / "response")
    assert cli("verify", run.path, "cluster=inline")[0] == 0
