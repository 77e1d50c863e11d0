"""Scoring with stated chances and native bots' ranges leaves the rate as it is, and steadies it."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from simulation import job_for

from engine_ext.bindings.asking import native_action, native_policy
from engine_ext.bots.native_bot import NativeBot
from engine_ext.estimators.estimator import PER_BET
from engine_ext.fitted import api
from engine_ext.fitted.api import RowMoves, Scorer, fit_stand_ins
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.row_layout import row_columns
from engine_ext.solve.learned.response import Response
from engine_ext.solve.tabular_bot import TabularBot
from tournament import Action, Bot, first_deals
from tournament.games.stakes import table_for
from tournament.solve.exact import ExactSolver, bot_arrays

ROW = 24  # Hands.


@pytest.fixture
def few_playouts(monkeypatch):
    """Any number of them is unbiased, and wrong stand-ins would ask for very many."""
    monkeypatch.setattr(api, "PLAYOUTS", 1)


class ByRank(Bot):
    def policy(self, obs):
        high = (obs.hole[0].rank - 9) / 8
        bet, fold = high * obs.can_raise, (0.7 - high) * bool(obs.to_call)
        moves = {Action.raise_to(obs.min_raise_to or 1): bet, Action.fold(): fold}
        return moves | {Action.call(): 1 - bet - fold}


class Table:
    """Plays rows of one line-up, and gives the first place's results in small bets a hand."""

    def __init__(self, entrants, **keys):
        job = job_for(bots=["caller", "raiser"], seats=len(entrants), match_length=1, **keys)
        dealing = replace(job.dealing, keeps_chances=True)
        self.job = replace(job, dealing=dealing, keeps_moves=True)
        self.natives = [bot if isinstance(bot, NativeBot) else None for bot in entrants]
        self.runner = self.job.runner(entrants, CallSlot(), SimpleNamespace())

    def play(self, first, end):
        places = len(self.natives)
        packed = self.runner.play(range(places), first, end, 0, 0, 0, {})
        columns = row_columns(places, "reset", 1, "luck")
        row = np.frombuffer(packed, [(name, np.int64, shape) for name, shape in columns.items()])
        won = row["chips"][0, 0] / self.job.structure.first.stakes.small_bet
        return RowMoves(range(places), first, end, 0, self.runner.moves), won

    def stand_ins(self):
        row, _ = self.play(ROW * 10**6, ROW * (10**6 + 100))
        return fit_stand_ins(self.job.structure, self.job.dealing, [row])

    def rates(self, stand_ins, rows, uses_ranges=True):
        scorer = Scorer(self.job.structure, self.job.dealing, stand_ins)
        played = (self.play(ROW * number, ROW * (number + 1)) for number in range(rows))
        natives = self.natives if uses_ranges else ()
        return (
            np.array([won - scorer.score(row, natives)[0] / PER_BET for row, won in played]) / ROW
        )


def built_in(name, **settings):
    job = job_for(bots={"it": {"builtin": name} | settings, "other": "caller"})
    return job.bots["it"].factory(job.context())


def bot_named(name, game):
    """A number is of iterations of CFR, so few that the bot mixes nearly every move."""
    if isinstance(name, int):
        table = table_for({"variant": game})
        solver = ExactSolver(table.game, table.stacks)
        solver.run(name)
        return TabularBot(bot_arrays(solver.tree, solver.policy()))
    if name == "by rank":
        return lambda _rng: ByRank()
    return built_in(name, bluff=0) if name in ("tight", "loose") else built_in(name)


def policy_of(bot, obs):
    if not isinstance(bot, NativeBot):
        return bot(None).policy(obs)
    return native_policy(bot, obs) if bot.states_policy else {native_action(bot, obs): 1}


def value(hand, bots, seat):
    """The seat's stack at the end, over every move and card that can come."""
    if hand.is_over:
        return hand.stacks[seat]
    return sum(
        share * chance * value(after, bots, seat)
        for action, share in policy_of(bots[hand.actor], hand.view()).items()
        if share
        for after, chance, _ in hand.outcomes(action)
    )


def exact_rate(bots, game):
    table = table_for({"variant": game})
    stacks = sum(
        chance * value(hand, bots[::-1] if seat else bots, seat)
        for seat in (0, 1)
        for hand, chance, _ in first_deals(game)
    )
    return (stacks / 2 - table.stacks[0]) / table.game.stakes.small_bet


def error_of(rates):
    return rates.std(ddof=1) / np.sqrt(len(rates))


@pytest.mark.mostly_slow(3)
@pytest.mark.usefixtures("few_playouts")
@pytest.mark.parametrize(
    "names", [(3, 10), ("by rank", 3), ("tight", 3), ("loose", "by rank")], ids=str
)
@pytest.mark.parametrize("game", ["kuhn", "leduc"])
def test_the_rate_is_the_exact_one_even_with_the_wrong_stand_ins(game, names):
    bots = [bot_named(name, game) for name in names]
    wrong = Table([built_in("raiser"), built_in("random")], variant=game).stand_ins()
    rates = Table(bots, variant=game).rates(wrong, 500)
    assert rates.mean() == pytest.approx(exact_rate(bots, game), abs=4 * error_of(rates))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "keys"),
    [
        (("solver", "tight"), {}),
        (("tight", "loose"), {"stack": [40, 300]}),
        (("loose", "random", "tight", "loose"), {}),
        (("tight", "loose"), {"variant": "omaha"}),
        (("raiser", "loose"), {"stack": 400}),
    ],
    ids=str,
)
def test_the_rate_is_that_of_a_long_plain_run(names, keys):
    table, length = Table(list(map(built_in, names)), **keys), ROW * 2000
    plain = np.array([table.play(n * length, (n + 1) * length)[1] for n in range(1, 31)]) / length
    rates = table.rates(table.stand_ins(), 400)
    error = np.hypot(error_of(rates), error_of(plain))
    assert rates.mean() == pytest.approx(plain.mean(), abs=4 * error)


def test_ranges_narrow_the_interval():
    table = Table([built_in("tight"), built_in("loose")])
    stand_ins = table.stand_ins()
    with_ranges, without = (table.rates(stand_ins, 100, uses) for uses in (True, False))
    assert error_of(with_ranges) < 0.8 * error_of(without)


@pytest.mark.parametrize(("name", "game"), [("equity", "holdem"), ("tight", "stud7")])
def test_a_bot_that_cannot_be_asked_keeps_its_real_cards(name, game):
    table = Table([built_in(name), built_in(name)], variant=game)
    stand_ins = table.stand_ins()
    assert table.rates(stand_ins, 2).tolist() == table.rates(stand_ins, 2, False).tolist()


def test_a_learned_response_keeps_its_real_cards_since_it_samples_its_equity():
    table = Table([Response(np.ones(1, np.uint64), np.ones(1, np.uint8), 30)] * 2)
    stand_ins = table.stand_ins()
    assert table.rates(stand_ins, 2).tolist() == table.rates(stand_ins, 2, False).tolist()
