"""Scoring against stand-ins leaves the rate as it is, however wrong they are, and steadies it."""

import hashlib
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulation import job_for
from support import BETTING_GAMES, GAMES

from engine_ext.bindings.values import WrongMoves
from engine_ext.estimators.estimator import PER_BET
from engine_ext.fitted import api
from engine_ext.fitted.api import RowMoves, Scorer, WrongStandIns, fit_stand_ins, why_not_fitted
from engine_ext.fitted.stand_ins import from_bytes
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.row_layout import row_columns
from tournament import Action, Bot, first_deals
from tournament.bots.spec import BotContext

FOLD, PROTECT, LEAST_RAISE = 0, 4, 32  # In a move log.
STACKS = [7, 200, 30, 2, 90, 200]
LATER = 60**4  # The first of some hands that are never scored.


@pytest.fixture
def few_playouts(monkeypatch):
    """Any number of them is unbiased."""
    monkeypatch.setattr(api, "PLAYOUTS", 2)
    monkeypatch.setattr(api, "FRESH_DEALS", 2)


class Match:
    """Plays rows of one line-up. A bot is a built-in one's name, or a class."""

    def __init__(self, bots, **keys):
        names = {
            f"bot{place}": bot if isinstance(bot, str) else "caller"
            for place, bot in enumerate(bots)
        }
        job = job_for(**{"bots": names, "seats": len(bots), "match_length": 1, "luck": True} | keys)
        context = BotContext.of(job.structure, False, None)
        entrants = [
            job.bots[name].factory(context) if isinstance(bot, str) else maker_of(bot)
            for name, bot in zip(names, bots, strict=True)
        ]
        self.game, self.places = (job.structure, job.dealing), len(bots)
        self.small_bet = job.structure.first.stakes.small_bet
        self.runner = replace(job, keeps_moves=True).runner(entrants, CallSlot(), SimpleNamespace())

    def play(self, first, end, deals=0):
        """The row, and by place its chips and its luck of the cards, in small bets."""
        packed = self.runner.play(range(self.places), first, end, 0, 0, deals, {})
        columns = row_columns(self.places, "reset", 1, "luck").items()
        result = np.frombuffer(packed, [(name, np.int64, shape) for name, shape in columns])[0]
        chips, luck = result["chips"], result["luck"]
        row = RowMoves(range(self.places), first, end, deals, self.runner.moves)
        return row, chips / self.small_bet, luck / PER_BET

    def stand_ins(self, hands=1200):
        return fit_stand_ins(*self.game, [self.play(LATER, LATER + hands)[0]])

    def rates(self, stand_ins, rows, size):
        """For each row and place: the rate with the stand-ins, and with the cards' adjustment."""
        scorer, fitted, by_cards = Scorer(*self.game, stand_ins), [], []
        for first in range(0, rows * size, size):
            row, chips, card_luck = self.play(first, first + size)
            fitted.append(chips - np.array(scorer.score(row)) / PER_BET)
            by_cards.append(chips - card_luck)
        return np.array(fitted) / size, np.array(by_cards) / size


def maker_of(bot_class):
    def make(rng):
        bot = bot_class()
        bot.rng = rng
        return bot

    return make


def error_of(values):
    return values.std(axis=0) / np.sqrt(len(values))


class Mixing(Bot):
    """Draws its own moves, so that the move log has no chances."""

    def act(self, obs):
        chances = self.chances(obs)
        return self.rng.choices(list(chances), list(chances.values()))[0]


class Bold(Mixing):
    @staticmethod
    def chances(obs):
        pairs = any(card.rank == obs.hole[0].rank for card in obs.board)
        bet = (0.9 if pairs else (obs.hole[0].rank - 10) / 5) * obs.can_raise
        fold = 0.1 * bool(obs.to_call)
        moves = {Action.raise_to(obs.min_raise_to or 1): bet, Action.fold(): fold}
        return moves | {Action.call(): 1 - bet - fold}


class Timid(Mixing):
    @staticmethod
    def chances(obs):
        fold = (13 - obs.hole[0].rank) / 2.5 * bool(obs.to_call)
        bet = 0.15 * obs.can_raise
        moves = {Action.raise_to(obs.min_raise_to or 1): bet, Action.fold(): fold}
        return moves | {Action.call(): 1 - bet - fold}


def exact_stacks(hand, bots):
    """Each seat's mean stack at the end, over every move and every card."""
    if hand.is_over:
        return np.array(hand.stacks, float)
    return sum(
        chance * outcome.chance * exact_stacks(outcome.hand, bots)
        for action, chance in bots[hand.actor].chances(hand.view()).items()
        if chance
        for outcome in hand.outcomes(action)
    )


@pytest.mark.parametrize("fitted_to", ["others", "the bots"])
@pytest.mark.parametrize("game", ["leduc", "kuhn"])
@pytest.mark.mostly_slow(1)
def test_the_rate_is_the_one_that_every_deal_and_move_add_up_to(game, fitted_to, few_playouts):
    match = Match([Bold, Timid], variant=game, stack=50)
    exact = sum(
        deal.chance * (exact_stacks(deal.hand, bots)[bots.index(Bold)] - 50) / 2
        for bots in ([Bold, Timid], [Timid, Bold])
        for deal in first_deals(game, stack=50)
    )
    models = match if fitted_to == "the bots" else Match(["folder", "random"], variant=game)
    rates = match.rates(models.stand_ins(), 200, 100)[0][:, 0] * match.small_bet
    assert abs(rates.mean() - exact) < 3.5 * error_of(rates) < 0.1  # In antes.


def assert_luck_averages_zero(match, stand_ins, rows, size):
    fitted, by_cards = match.rates(stand_ins, rows, size)
    differences = fitted - by_cards
    assert (abs(differences.mean(axis=0)) <= 4 * error_of(differences)).all()


@pytest.mark.parametrize("game", BETTING_GAMES)
@pytest.mark.mostly_slow(3)
def test_wrong_stand_ins_leave_no_bias_multiway_with_unequal_stacks(game, few_playouts):
    keys = {"variant": game, "stack": STACKS[:4], "duplicate": False, "match_length": 3}
    stand_ins = Match(["random", "caller", "tight", "tight"], **keys).stand_ins(240)
    match = Match(["tight", "loose", "random", "raiser"], **keys)
    assert_luck_averages_zero(match, stand_ins, 200, 12)


@pytest.mark.slow
@pytest.mark.parametrize("game", BETTING_GAMES)
def test_there_is_no_bias_at_a_full_table_where_cards_run_short(game, few_playouts):
    seats = GAMES[game][-1]
    bots = (["caller", "loose", "caller", "random"] * 3)[:seats]
    match = Match(bots, variant=game, stack=(STACKS * 2)[:seats], limit="fixed")
    assert_luck_averages_zero(match, match.stand_ins(100 * seats), 400, 2 * seats)


def test_all_in_protection_is_a_move_like_another(few_playouts):
    """The first place is protected whenever it may act, and the second raises when it is first."""
    match = Match(["tight", "loose"], duplicate=False)
    scorer = Scorer(*match.game, match.stand_ins())
    moves = bytes([LEAST_RAISE, PROTECT, PROTECT, PROTECT, LEAST_RAISE, PROTECT]) * 5
    rows = (RowMoves([0, 1], first, first + 20, 0, moves) for first in range(0, 20_000, 20))
    luck = np.array([scorer.score(row)[0] for row in rows]) / PER_BET / 20
    assert abs(luck.mean()) < 3.5 * error_of(luck) < 0.7


def test_a_hand_is_worth_several_times_as_much_as_with_the_cards_alone():
    match = Match(["tight", "loose"])
    fitted, by_cards = match.rates(match.stand_ins(6000), 300, 12)
    assert 4 * fitted[:, 0].var() < by_cards[:, 0].var()


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_a_bot_that_plays_itself_wins_exactly_nothing(seats):
    match = Match(["loose"] * seats)
    row = match.play(0, 10 * seats)[0]._replace(lineup=[5] * seats)
    assert Scorer(*match.game, match.stand_ins()).score(row) == [0] * seats


def test_two_bots_that_play_alike_get_the_same_luck_against_a_third():
    match = Match(["tight", "loose"])
    fitted_on, row = match.play(LATER, LATER + 6000)[0], match.play(0, 200)[0]
    pooled = [fitted_on._replace(lineup=[bot, 2]) for bot in (0, 1)]
    scorer = Scorer(*match.game, fit_stand_ins(*match.game, pooled))
    one, other = (scorer.score(row._replace(lineup=[bot, 2]))[0] for bot in (0, 1))
    assert abs(one - other) < abs(one) / 20


def test_luck_adds_up_to_zero_and_over_the_parts_of_a_row():
    """The row ends within a turn, and within a match."""
    match = Match(["tight", "loose", "random"], stack=STACKS[:3], match_length=4)
    scorer = Scorer(*match.game, match.stand_ins())
    whole, *parts = (scorer.score(match.play(*span)[0]) for span in [(0, 55), (0, 24), (24, 55)])
    assert sum(whole) == 0
    assert all(whole)
    assert abs(np.sum(parts, axis=0) - whole).max() <= 3


def test_a_last_turn_that_is_cut_short_counts_only_the_seatings_that_were_played():
    """A folder gives up its blind to a raiser, so there is no luck in any hand."""
    match = Match(["folder", "raiser", "folder"], match_length=2)
    scorer = Scorer(*match.game, match.stand_ins())
    for end in range(1, 14):
        row, chips, _ = match.play(0, end)
        assert chips.any()
        assert scorer.score(row) == [0, 0, 0]


def test_playouts_end_even_if_the_stand_ins_would_raise_for_a_million_chips(few_playouts):
    keys = {"limit": "fixed", "heads_up_cap": False}
    raisers = Match(["raiser", "raiser"], **keys).stand_ins(20)
    match = Match(["caller", "raiser"], stack=10**6, **keys)
    assert sum(Scorer(*match.game, raisers).score(match.play(0, 2)[0])) == 0


def test_the_largest_stacks_and_bets_do_not_overflow():
    small = Match(["tight", "random"], blinds=[500, 1000], stack=100_000)
    large = Match(["tight", "random"], blinds=[5 * 10**9, 10**10], stack=10**12)
    spreads = [match.rates(match.stand_ins(), 40, 10)[0].std() for match in (small, large)]
    assert spreads[1] == pytest.approx(spreads[0], rel=0.3)


@pytest.mark.parametrize(
    ("keys", "digest"),
    [
        ({}, "b0864a8fbec4"),
        ({"variant": "omaha_hilo", "stack": STACKS[:3]}, "b76e4d709884"),
        ({"variant": "stud7", "duplicate": False}, "6c0441c44f73"),
        ({"variant": "deuce_single"}, "698444ada707"),
    ],
)
@pytest.mark.mostly_slow(2)
def test_fits_and_scores_change_only_with_the_revision(keys, digest):
    match = Match(["tight", "loose", "random"], **keys)
    stand_ins, row = match.stand_ins(), match.play(0, 60, deals=3)[0]
    scorer = Scorer(*match.game, stand_ins)
    luck = scorer.score(row)
    assert scorer.score(match.play(60, 90)[0]) != luck == scorer.score(row)
    found = hashlib.sha256(stand_ins + repr(luck).encode()).hexdigest()[:12]
    assert (api.REVISION, found) == (1, digest)


def test_bots_that_were_never_seen_can_be_scored(few_playouts):
    match = Match(["tight", "loose"])
    assert_luck_averages_zero(match, fit_stand_ins(*match.game, []), 200, 10)


@pytest.mark.parametrize(
    ("game", "reason"), [("chinese", "chinese has no betting"), ("horse", "is a mix of games")]
)
def test_a_game_that_cannot_be_fitted_says_why(game, reason):
    job = job_for(bots=["caller", "tight"], variant=game)
    assert reason in why_not_fitted(job.structure)
    with pytest.raises(ValueError, match=reason):
        fit_stand_ins(job.structure, job.dealing, [])


@pytest.fixture(scope="module")
def holdem():
    match = Match(["tight", "random"])
    return match, match.stand_ins(600), match.play(0, 4)[0]


@pytest.mark.parametrize("moves", [b"", bytes([FOLD] * 5), bytes([7] * 9)])
def test_moves_of_other_hands_are_refused_and_do_no_harm(holdem, moves):
    match, stand_ins, row = holdem
    scorer = Scorer(*match.game, stand_ins)
    luck = scorer.score(row)
    with pytest.raises(WrongMoves):
        scorer.score(row._replace(moves=moves))
    with pytest.raises(WrongMoves):
        fit_stand_ins(*match.game, [row._replace(moves=moves)])
    assert scorer.score(row) == luck


def test_stand_ins_of_another_game_or_length_are_refused(holdem):
    match, stand_ins, _ = holdem
    for wrong in (b"", stand_ins[:-1], stand_ins + b"\0", b"\2" + stand_ins[1:]):
        with pytest.raises(WrongStandIns):
            Scorer(*match.game, wrong)
    with pytest.raises(WrongStandIns, match="another game"):
        Scorer(*Match(["tight", "random"], variant="omaha").game, stand_ins)


@pytest.mark.parametrize(
    ("array", "field", "value", "fault"),
    [
        ("nodes", "next", 0, "too deep"),
        ("nodes", "next", 2**32 - 1, "not there"),
        ("nodes", "feature", 200, "unknown feature"),
        ("leaves", "chance", 0, "do not add up"),
    ],
)
def test_a_damaged_tree_is_refused(holdem, array, field, value, fault):
    match, stand_ins, _ = holdem
    data = bytearray(stand_ins)
    game = int.from_bytes(data[4:8], "little")
    getattr(from_bytes(data, game), array)[field][0] = value
    with pytest.raises(WrongStandIns, match=fault):
        Scorer(*match.game, bytes(data))


@settings(max_examples=100)
@given(st.lists(st.tuples(st.floats(0, 1, exclude_max=True), st.binary(min_size=1, max_size=1))))
def test_any_damage_is_refused_or_still_gives_a_score(holdem, changes):
    """The checked build stops at a bad index."""
    match, stand_ins, row = holdem
    data = bytearray(stand_ins)
    for place, byte in changes[:3]:
        data[int(place**3 * len(data))] = byte[0]
    try:
        scorer = Scorer(*match.game, bytes(data))
    except WrongStandIns:
        return
    assert sum(scorer.score(row)) == 0
