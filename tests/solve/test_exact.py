"""Exact CFR and exact best responses, against published values, OpenSpiel and a slow search."""

import random
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import LIMITS, ROOT, by_bot, write

from engine_ext.bindings.game import Game
from engine_ext.bindings.hand import Hand, first_outcomes
from engine_ext.bots.native_bot import NativeBot
from engine_ext.solve.tabular_bot import TabularBot
from tournament import Action, InputError, start_hand
from tournament.bots.policies import Policies, policies_of
from tournament.bots.spec import BotContext
from tournament.games.stakes import table_for
from tournament.planning.plan import make_plan
from tournament.solve.exact import ExactSolver, NotSmall, bot_arrays, small_game
from tournament.solve.exact_response import NotFixed, exact_response

BET = {"bet": 1}
CALL = Action.call()


def own_game(ranks, suits, *phases, **more):
    variant = {"name": "own", "ranks": ranks, "suits": suits, "phases": [*phases, "showdown"]}
    return {"variant": variant | more, "limit": "fixed", "max_raises": 0, "heads_up_cap": True}


TABLES = {
    "uneven": {"variant": "kuhn", "limit": "no_limit", "stack": [4, 6]},
    "draw": own_game("KA", 3, {"deal_down": 2}, "draw", BET),
    "two_cards": own_game("QKA", 2, {"deal_down": 2}, BET),
    "stud": own_game("KA", 2, {"deal_down": 1}, {"deal_up": 1}, BET),
    "discard": own_game("QKA", 2, {"deal_down": 2}, {"discard_to": 1}, {"board": 1}, BET),
}


def solver_for(**keys):
    table = table_for(keys)
    return ExactSolver(table.game, table.stacks)


def response_to(policy, game=None, **keys):
    table = table_for(keys)
    tree = small_game(game or table.game, table.stacks, literal=True)
    return exact_response("mine", tree, lambda views: [policy(obs) for obs in views])


def context_for(keys):
    table = table_for(keys)
    return BotContext(None, table.game, table.stacks, False, False, None)


def uniform(obs):
    return dict.fromkeys(obs.actions(), 1 / len(obs.actions()))


def random_shares(name, count):
    """Some moves are never made, so that some views are never reached."""
    rng = random.Random(name)
    weights = [rng.random() * (rng.random() < 0.8) for _ in range(count)]
    weights[rng.randrange(count)] += 0.1
    return [weight / sum(weights) for weight in weights]


def random_policy(seed):
    def policy(obs):
        actions = sorted(obs.actions(), key=repr)
        return dict(zip(actions, random_shares(f"{seed} {obs.key}", len(actions)), strict=True))

    return policy


def searched_value(game, stacks, policy):
    """What a best response wins, by following every hand that it cannot tell apart."""

    def value(hands, seat):
        """`hands` has each hand with the chance that the cards and the other seat lead to it."""
        total, known, later = 0, defaultdict(list), []
        for hand, chance in hands:
            if hand.is_over:
                total += chance * hand.payouts[seat]
            elif hand.actor == seat:
                known[hand.view().key].append((hand, chance))
            else:
                for action, share in policy(hand.view()).items():
                    later += after([(hand, chance * share)], action)
        for alike in known.values():
            total += max(value(after(alike, action), seat) for action in alike[0][0].actions())
        return total + value(later, seat) if later else total

    def after(hands, action):
        return [
            (o.hand, chance * o.chance) for hand, chance in hands for o in hand.outcomes(action)
        ]

    starts = [list(first_outcomes(Hand(game, stacks, button, (0, 0), {}))) for button in (0, 1)]
    return np.mean([value([o[:2] for o in deals], seat) for deals in starts for seat in (0, 1)])


@pytest.mark.parametrize(
    ("game", "views", "endings", "value"),
    [("kuhn", 12, 30, -1 / 18), ("leduc", 936, 5520, -0.085606)],
)
def test_cfr_finds_the_published_value(game, views, endings, value):
    solver = solver_for(variant=game)
    assert (solver.tree.views, solver.tree.endings) == (views, endings)
    solver.run(1000)
    assert solver.exploitability() < 3e-4
    assert solver.values() == pytest.approx((value, -value), abs=1e-4)


@pytest.mark.parametrize(
    ("game", "values", "mean"),
    [("kuhn", (0.5, 0.416667), 0.458333), ("leduc", (2.0875, 2.659722), 2.373611)],
)
def test_uniform_play_has_its_published_exploitability(game, values, mean):
    response = response_to(uniform, variant=game)
    assert (*response.values, response.value) == pytest.approx((*values, mean), abs=1e-6)
    assert solver_for(variant=game).exploitability() == pytest.approx(mean, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["kuhn", "leduc"])
@settings(max_examples=5, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32))
def test_a_best_response_matches_openspiels(game, seed):
    pyspiel = pytest.importorskip("pyspiel", reason="it is in requirements-slow.txt")
    theirs, table = pyspiel.load_game(f"{game}_poker"), {}
    deck = ["Js", "Qs", "Ks"] if game == "kuhn" else ["Jh", "Js", "Qh", "Qs", "Kh", "Ks"]

    def fill(state, cards, moves):
        if state.is_chance_node():
            for number, _ in state.chance_outcomes():
                fill(state.child(number), [*cards, deck[number]], moves)
        elif not state.is_terminal():
            numbers = state.legal_actions()
            seen = [cards[state.current_player()], *cards[2:]]
            shares = random_shares(f"{seed} {' '.join(seen)} {moves}", len(numbers))
            table[state.information_state_string()] = list(zip(numbers, shares, strict=True))
            names = "fcr" if game == "leduc" else "fc" if "r" in moves else "cr"
            for number in numbers:
                fill(state.child(number), cards, moves + names[number])

    def ours(obs):
        letters = {"check": "c", "call": "c", "bet": "r", "raise": "r"}
        moves = "".join(letters.get(event.kind, "") for event in obs.history)
        name = f"{seed} {' '.join(obs.hole + obs.board)} {moves}"
        return dict(zip(obs.actions(), random_shares(name, len(obs.actions())), strict=True))

    fill(theirs.new_initial_state(), [], "")
    expected = pyspiel.exploitability(theirs, table)
    assert response_to(ours, variant=game).value == pytest.approx(expected, abs=1e-9)


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("rake", [250_000, 0])
@pytest.mark.parametrize("name", TABLES)
def test_a_best_response_matches_a_slow_search(name, rake):
    table, policy = table_for(TABLES[name]), random_policy(name)
    game = Game(table.game.variant, replace(table.game.stakes, rake=rake))
    expected = searched_value(game, table.stacks, policy)
    assert response_to(policy, game, **TABLES[name]).value == pytest.approx(expected, abs=1e-9)


def test_a_bot_that_goes_by_its_seat_is_answered_in_both():
    def policy(obs):
        return {obs.default_action() if obs.seat else CALL: 1.0}

    # One that always folds loses its ante. From one that always calls, a king wins 2, a queen 0 and
    # a jack -1.
    assert response_to(policy, variant="kuhn").value == pytest.approx((1 + 1 / 3) / 2)


def test_a_bot_that_goes_by_the_order_of_its_cards_is_answered_for_every_order():
    def by_order(obs):
        return {CALL if obs.hole[0] < obs.hole[1] else obs.default_action(): 1.0}

    def by_coin(obs):
        return {Action.fold(): 0.5, CALL: 0.5} if obs.to_call else {CALL: 1.0}

    keys = TABLES["two_cards"]
    assert response_to(by_order, **keys).value == pytest.approx(response_to(by_coin, **keys).value)


def test_a_bot_is_not_asked_where_its_own_moves_never_lead():
    def never_raises(obs):
        assert not any(e.kind in ("bet", "raise") and e.seat == obs.seat for e in obs.history)
        return {CALL: 1.0}

    assert 0 < response_to(never_raises, variant="leduc").views_asked < 2 * 936


@pytest.mark.parametrize(
    "share",
    [lambda obs: obs.equity(20), lambda obs: obs.hand_number / 1000],
    ids=["sample", "time"],
)
def test_a_policy_that_changes_is_refused(share):
    def policy(obs):
        folds = {Action.fold(): 1 - share(obs), CALL: share(obs)}
        return folds if obs.to_call else {CALL: 1.0}

    with pytest.raises(NotFixed, match="mine stated two different policies"):
        response_to(policy, variant="kuhn")


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("name", TABLES)
def test_any_small_game_is_solved(name):
    solver = solver_for(**TABLES[name])
    at_first = solver.exploitability()
    solver.run(500)
    assert solver.exploitability() < at_first / 200


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("name", TABLES)
def test_a_saved_response_wins_its_value_in_a_run(play, tmp_path, name):
    def caller(obs):
        return {CALL if CALL in obs.actions() else obs.default_action(): 1.0}

    keys = TABLES[name]
    response = response_to(caller, **keys)
    response.save(tmp_path, context_for(keys), {})
    run = play(
        **keys, bots={"best": str(tmp_path / "bot.strategy"), "caller": "caller"}, hands=40_000
    )
    assert by_bot(run, "chips")["best"] / 40_000 == pytest.approx(response.value, rel=0.08)


def response_to_bot(bot, **keys):
    bots = {"it": str(bot), "other": "caller"}
    job = make_plan(None, {"bots": bots, "cluster": "inline"} | keys).job
    with closing(job.context()) as context:
        tree = small_game(context.game, context.stacks, literal=True)
        return exact_response("it", tree, Policies("it", job.bots["it"], context).at)


@pytest.mark.slow
def test_the_example_is_a_bot_that_is_hard_to_exploit_in_either_seat(play):
    example = ROOT / "examples/cfr.py"
    assert 0 < response_to_bot(example, variant="kuhn").value < 0.001
    run = play(variant="kuhn", bots=[str(example), "random"], hands=400)
    assert set(by_bot(run, "faults").values()) == {0}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "cause"),
    [("{Action.raise_to(3): 1}", "cannot raise to 3"), ("{}['call']", "KeyError: 'call'")],
)
def test_a_policy_that_fails_at_one_view_is_refused(tmp_path, answer, cause):
    text = f"""
        from tournament import Action, Bot

        class Mine(Bot):
            def policy(self, obs):
                if obs.to_call == 4 and obs.board[0] == "Qh":
                    return {answer}
                return {{Action.call(): 1}}
    """
    with pytest.raises(InputError, match=f"(?s)the bot it failed.*{cause}"):
        response_to_bot(write(tmp_path / "mine.py", text), variant="leduc")


@pytest.mark.slow
def test_a_built_in_bots_random_discards_are_answered():
    keys = TABLES["discard"] | {"small_bet": 1}
    table, stated = table_for(keys), []

    def noting(obs):
        stated.append(policies_of(NativeBot("random", {}, False), [obs])[0])
        return stated[-1]

    expected = searched_value(table.game, table.stacks, noting)
    assert list(stated[0].values()) == [0.5, 0.5]
    assert response_to_bot("random", **keys).value == pytest.approx(expected)


def random_small_game(rng):
    """The keys of a table, and its solver."""
    steps = [
        {"board": 1},
        {"board": 2},
        {"deal_up": 1},
        {"deal_down": 1},
        "draw",
        {"discard_to": 1},
    ]
    while True:
        phases = [
            {"deal_down": rng.randint(1, 2)},
            *rng.choices([BET, *steps], k=rng.randint(0, 3)),
        ]
        phases += [BET, "showdown"]
        if rng.random() < 0.3:
            phases.insert(0, "blinds")
        if rng.random() < 0.1:
            phases = [{"roll_over": 2}]
        ranks, suits = rng.choice([("KA", 2), ("KA", 3), ("A23", 2), ("A2345", 1)])
        rankings = rng.choice([["high"], ["high"], ["badugi"], ["high", "ace_to_five"]])
        keys = {
            "variant": {"name": "any", "ranks": ranks, "suits": suits, "rankings": rankings}
            | {"phases": phases},
            "limit": rng.choice(LIMITS),
            "stack": [rng.randint(2, 5), rng.randint(2, 5)],
        }
        with suppress(InputError):
            if (solver := solver_for(**keys)).tree.endings < 8000:
                return keys, solver


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("seed", range(30))
def test_a_solved_bot_is_as_exploitable_as_its_solver_says(seed):
    """The bot is asked with its cards in every order, and in hands that the dealer has dealt."""
    rng = random.Random(seed)
    keys, solver = random_small_game(rng)
    solver.run(5)
    bot = TabularBot(bot_arrays(solver.tree, solver.policy()))

    def policy(obs):
        return policies_of(bot, [obs])[0]

    assert response_to(policy, **keys).value == pytest.approx(solver.exploitability(), abs=1e-7)

    evenly = TabularBot(bot_arrays(solver.tree, solver_for(**keys).policy()))
    for deal in range(30):
        hand = start_hand(**keys, seed=deal, button=deal % 2)
        while not hand.is_over:
            assert policies_of(evenly, [hand.view()])[0] == pytest.approx(uniform(hand.view()))
            hand.apply(rng.choice(hand.actions()))


def test_a_bot_keeps_the_likeliest_sixteen_of_many_moves():
    keys = {"variant": "kuhn", "limit": "spread", "spread": [1, 30], "max_raises": 0}
    solver = solver_for(**keys)
    solver.run(3)
    bot = TabularBot(bot_arrays(solver.tree, solver.policy()))
    sizes = set()

    def policy(obs):
        sizes.add(len(stated := policies_of(bot, [obs])[0]))
        return stated

    assert response_to(policy, **keys).value == pytest.approx(solver.exploitability(), abs=1e-7)
    assert max(sizes) == 16


def test_solving_goes_on_from_its_state():
    whole, first, second = (solver_for(variant="leduc") for _ in range(3))
    whole.run(20)
    first.run(7)
    second.restore(first.state())
    second.run(13)
    assert (second.iterations, second.policy().tolist()) == (20, whole.policy().tolist())
    with pytest.raises(ValueError, match="another game"):
        solver_for(variant="kuhn").restore(first.state())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        *(({"variant": game}, "5,000,000 states") for game in ("holdem", "stud7", "chinese")),
        *(({"variant": game}, "5,000,000 states") for game in ("baseball", "rollover", "craps")),
        ({"variant": "kuhn", "limit": "no_limit", "stack": 10**12}, "10,000 moves"),
        ({"variant": "kuhn", "max_raises": 1000, "stack": 10**6}, "250 decisions"),
        ({"seats": 3}, "two seats"),
    ],
)
def test_a_large_game_is_refused(keys, message):
    with pytest.raises(NotSmall, match=message):
        solver_for(**{"seats": 2} | keys)


def test_a_game_with_no_decision_is_worth_nothing():
    solver = solver_for(variant="kuhn", stack=1)
    solver.run(1)
    assert (solver.values(), solver.exploitability()) == (pytest.approx((0, 0)), pytest.approx(0))
    assert TabularBot(bot_arrays(solver.tree, solver.policy())).states_policy
    assert response_to(uniform, variant="kuhn", stack=1).value == pytest.approx(0)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("keys", lambda keys: keys[::-1]),
        ("keys", lambda keys: keys[1:]),
        ("starts", lambda starts: starts[::-1]),
        ("starts", lambda starts: starts.astype(np.int64)),
        ("starts", lambda starts: np.where(starts == 2, -(2**31), starts).astype(np.int32)),
        ("weights", lambda weights: weights * 31),
        ("amounts", lambda amounts: amounts - 1),
        ("literal", lambda literal: literal[:0]),
    ],
)
def test_unsound_arrays_are_refused(name, damage):
    solver = solver_for(variant="kuhn")
    arrays = dict(bot_arrays(solver.tree, solver.policy()))
    with pytest.raises(ValueError, match=r"view|its|weight"):
        TabularBot(arrays | {name: damage(arrays[name])})
