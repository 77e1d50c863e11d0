"""Where a gauntlet's candidates part ways with the baseline."""

import shutil
from collections import Counter, defaultdict

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tournament
from tournament.execute.find_hand import find_hand
from tournament.stats.parting_words import LUCK, NOT_COMPARED, OPPONENT, SAME

GAUNTLET = {"format": "gauntlet", "leaks": True}
BOTS = """
import random

from tournament import Action, Bot


class Station(Bot):
    def __init__(self, folds_small: bool = False):
        self.folds_small = folds_small

    def act(self, obs):
        is_small = 0 < 2 * obs.to_call <= obs.pot - obs.to_call
        return Action.fold() if self.folds_small and obs.round == 3 and is_small else Action.call()


class Bettor(Bot):
    def act(self, obs):
        if obs.round == 3 and obs.can_raise:
            return Action.raise_to(obs.pot // 2 if obs.hole[0].rank > 8 else obs.pot)
        return Action.call()


class Grudge(Bot):
    "Raises once it has seen a fold."

    saw_fold = False

    def act(self, obs):
        if obs.can_raise and (self.saw_fold or obs.round == 3):
            return Action.raise_to(obs.min_raise_to)
        return Action.call()

    def hand_ended(self, result):
        self.saw_fold |= any(event.kind == "fold" for event in result.history)
"""
PLANTED = "folds to a small river bet where the baseline calls"


@pytest.fixture
def planted(play, tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)

    def planted(opponent="Bettor", **keys):
        station, other = ({"file": f"{tmp_path}/bots.py:{name}"} for name in ("Station", opponent))
        bots = {"old": station, "new": station | {"folds_small": True}}
        return play(format="gauntlet", bots=bots, baseline="old", field={"other": other}, **keys)

    return planted


def by_kind(run, bot):
    return {row["kind"]: row for row in run.partings.filter(bot=bot).iter_rows(named=True)}


def hand_pairs(run, bot):
    """The bot's recorded hands, each with the baseline's of the same cards, seats and opponents."""
    baseline, found = run.comparisons["baseline"][0], defaultdict(dict)
    for hand in run.hands.collect().iter_rows(named=True):
        for name in {bot, baseline} & set(hand["bots"]):
            seats = tuple(None if each == name else each for each in hand["bots"])
            found[hand["hand"] // run.manifest["matchups"], seats][name] = hand
    return [(both[bot], both[baseline], seats.index(None)) for (_, seats), both in found.items()]


def first_difference(own, other):
    pairs = enumerate(zip(own["events"], other["events"], strict=False))
    return next(((index, a, b) for index, (a, b) in pairs if a != b), None)


def holdem_words(hand, index, own, other):
    """The parting in words, worked out from a recorded hand's events alone."""
    before, street = hand["events"][:index], ["preflop", "flop", "turn", "river"][own["round"]]
    paid, in_round, pot, last = Counter(), Counter(), 0, None
    raises = 0
    for event in before:
        seat, is_now = event["seat"], event["round"] == own["round"]
        if event["kind"] == "board":
            in_round.clear()
        if event["kind"] in ("blind", "call", "bet", "raise"):
            added = event["amount"] - (in_round[seat] if event["kind"] == "raise" else 0)
            if is_now and event["kind"] in ("bet", "raise"):
                raises, last = raises + 1, (seat, added, pot)
            paid[seat], in_round[seat], pot = (
                paid[seat] + added,
                in_round[seat] + added,
                pot + added,
            )
    level = raises + (street == "preflop")
    if not raises:
        spot = "preflop, in an unraised pot," if street == "preflop" else f"on the {street}"
    elif paid[last[0]] == hand["stacks"][last[0]]:
        spot = f"a {street} all-in"
    elif level > 1:
        spot = f"a {street} {'raise' if level == 2 else 're-raise'}"
    elif last[1] > last[2]:
        spot = f"a {street} overbet"
    else:
        spot = f"a {'small' if 2 * last[1] <= last[2] else 'large'} {street} bet"
    if own["kind"] == other["kind"]:
        size = "more" if own["amount"] > other["amount"] else "less"
        return f"{own['kind']}s {size} than the baseline {'over ' * bool(raises)}{spot}".rstrip(",")
    to = " to" * (own["kind"] == "fold" and raises > 0)
    return f"{own['kind']}s{to} {spot} where the baseline {other['kind']}s"


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("keys", [{}, {"seats": 3}, {"duplicate": False}], ids=str)
def test_each_kind_is_what_the_recorded_hands_give(play, keys):
    bots, field = ["tight", "loose", "random"], ["random", "raiser", "caller"]
    run = play(**GAUNTLET, bots=bots, field=field, record="all", hands=200, **keys)
    for bot in bots[1:]:
        hands, chips, most, members = Counter(), Counter(), Counter(), defaultdict(dict)
        for own, other, seat in hand_pairs(run, bot):
            found = first_difference(own, other)
            kind = holdem_words(own, *found) if found else SAME
            gain = own["payouts"][seat] - other["payouts"][seat]
            hands[kind], chips[kind] = hands[kind] + 1, chips[kind] + gain
            most[kind] = max(most[kind], abs(gain))
            members[kind][own["hand"], other["hand"]] = abs(gain)
        rows = by_kind(run, bot)
        assert len(rows) > 10
        assert {kind: (row["hands"], row["chips"]) for kind, row in rows.items()} == {
            kind: (hands[kind], chips[kind]) for kind in hands
        }
        del rows[SAME]
        for kind, row in rows.items():
            assert (row["first_hand"], row["baseline_first_hand"]) in members[kind]
            assert members[kind][row["biggest_hand"], row["baseline_biggest_hand"]] == most[kind]


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize(
    "variant",
    [
        *("deuce_triple", "horse", "stud7", "craps", "chinese", "chameleon", "draw5", "kuhn"),
        *("leduc", "omaha_hilo", "rollover", "short_deck", "baseball"),
    ],
)
def test_in_any_game_the_hands_that_differ_are_those_of_the_record(play, variant):
    bots = ["tight", "random"]
    run = play(**GAUNTLET, bots=bots, field=["loose"], record="all", variant=variant, hands=400)
    differing = [
        own["payouts"][seat] - other["payouts"][seat]
        for own, other, seat in hand_pairs(run, "random")
        if first_difference(own, other)
    ]
    kinds = run.partings.filter(pl.col("kind") != SAME)
    assert (kinds["hands"].sum(), kinds["chips"].sum()) == (len(differing), sum(differing))
    assert differing
    assert kinds["kind"].is_unique().all()
    assert not {OPPONENT, NOT_COMPARED} & set(kinds["kind"])


def test_one_planted_difference_is_the_only_kind_and_has_the_comparisons_interval(planted):
    run = planted(hands=1000, luck=False)
    rows, whole = by_kind(run, "new"), run.comparisons.row(0, named=True)
    assert list(rows) == [PLANTED, SAME]
    for column in "difference", "ci_low", "ci_high":
        assert rows[PLANTED][column] == pytest.approx(whole[column])
    for which in "first_hand", "biggest_hand":
        own, other = (
            find_hand(run.path, rows[PLANTED][each + which]) for each in ("", "baseline_")
        )
        _, move, baseline_move = first_difference(own, other)
        assert (move["kind"], baseline_move["kind"], move["round"]) == ("fold", "call", 3)
        assert (own["bots"][move["seat"]], other["bots"][move["seat"]]) == ("new", "old")


def test_an_opponent_that_remembers_gets_a_kind_of_its_own(planted):
    run = planted("Grudge", hands=400, match_length=10, record="all")
    by_opponent = [
        own
        for own, other, seat in hand_pairs(run, "new")
        if (found := first_difference(own, other)) and found[1]["seat"] != seat
    ]
    assert by_kind(run, "new")[OPPONENT]["hands"] == len(by_opponent) > 100


@pytest.mark.parametrize(
    "keys",
    [
        {"luck": True},
        pytest.param({"luck": "fitted", "hands": 600}, marks=pytest.mark.slow),
        {"format": "race", "baseline": "tight", "hands": 6000},
        {"stop.decided": True, "hands": 20_000},
        {"seats": 3, "format.max_matchups": 2},
    ],
    ids=str,
)
def test_the_kinds_add_up_to_the_comparison(play, keys):
    bots, field = ["tight", "loose", "folder", "random"], ["caller", "raiser", "random"]
    run = play(**GAUNTLET | keys, bots=bots, field=field)
    sums = run.partings.group_by("bot").agg(pl.col("difference", "hands").sum()).sort("bot")
    assert_frame_equal(sums, run.comparisons["bot", "difference", "hands"].sort("bot"))
    assert len(sums) == 3
    assert (LUCK in run.partings["kind"]) == ("luck" in keys)
    assert NOT_COMPARED not in run.partings["kind"]


def test_a_disqualified_bots_tables_count_for_nothing(play, tmp_path):
    (tmp_path / "broken.py").write_text(
        "from tournament import Bot\nclass Broken(Bot):\n    def act(self, obs):\n        1 / 0\n"
    )
    broken = {"file": f"{tmp_path}/broken.py"}
    bots = {"tight": "tight", "loose": "loose", "bad": broken}
    field = {"caller": "caller", "worse": broken}
    run = play(**GAUNTLET, bots=bots, baseline="tight", field=field, hands=600)
    assert run.standings.filter(bot="bad")["disqualified"].item()
    assert set(run.partings["bot"]) == {"loose"}
    assert run.partings["hands"].sum() == run.comparisons["hands"].item() == 600
    assert run.partings["difference"].sum() == pytest.approx(run.comparisons["difference"].item())


@pytest.mark.slow
def test_a_resumed_run_has_the_same_and_verify_works_them_out_again(planted, cli):
    whole, part = planted(hands=600), planted(hands=250)
    assert cli("resume", part.path, "hands=600")[0] == 0
    assert_frame_equal(tournament.load(part.path).partings, whole.partings)
    assert cli("verify", part.path, "cluster=inline")[0] == 0

    file = part.path / "partings.parquet"
    whole.partings.with_columns(pl.col("chips") + 1).write_parquet(file)
    status, _, error = cli("verify", part.path, "cluster=inline")
    assert status
    assert "partings.parquet does not follow" in error
    shutil.rmtree(part.path / "moves")
    assert cli("resume", part.path)[0] == 0
    assert_frame_equal(pl.read_parquet(file), whole.partings)


@pytest.mark.slow
def test_workers_change_nothing(planted):
    shared = planted(hands=4000, cluster="local", **{"cluster.workers": 2})
    assert_frame_equal(shared.partings, planted(hands=4000).partings)


@pytest.mark.parametrize("keys", [{"leaks": False}, {"share_deals": False}], ids=str)
def test_with_nothing_to_compare_no_moves_are_kept(planted, keys):
    run = planted(**keys)
    with pytest.warns(UserWarning, match=next(iter(keys))):
        assert run.partings.is_empty()
    assert not (run.path / "moves").exists()
