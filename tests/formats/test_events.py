"""Sit-and-gos and multi-table events."""

import json
from collections import Counter
from itertools import groupby

import numpy as np
import polars as pl
import pytest
from referee.audit import check_payouts, posts
from referee.event import Floor
from scipy.stats import chisquare
from simulation import hands_of, job_for
from support import BETTING_GAMES, LIMITS, by_bot, write, write_bot

from tournament import InputError, load


def events(count, entrants, name=None, **more):
    name = name or ("sit_and_go" if entrants <= 9 else "multi_table")
    return {"format": {"name": name, "events": count, "entrants": entrants, **more}}


def by_event(hands):
    return [list(group) for _, group in groupby(hands, lambda hand: hand["event"])]


@pytest.mark.parametrize(
    ("entrants", "seats", "expected"),
    [
        (2, 2, "heads_up"),
        (6, 9, "dead_small order tie"),
        (9, 2, "heads_up tie"),
        (11, 3, "break move redraw tie"),
        (23, 6, "break move redraw tie dead_small order"),
        (47, 10, "break move redraw tie dead_small order"),
    ],
)
def test_the_floor_and_the_places_agree_with_the_referee(play, entrants, seats, expected):
    shares = [7, 4, 2, 2, 1][: entrants - 1]
    keys = events(12, entrants, "multi_table", payouts=shares, level_hands=4)
    run = play(
        keys, bots=["caller", "tight", "loose", "random"], seats=seats, stack=300, record="all"
    )
    seen = Counter()
    for number, hands in enumerate(by_event(run.hands.sort("hand").collect().rows(named=True))):
        floor = Floor(entrants, seats, 300).follow(hands)
        rows = run.places.filter(event=number).rows(named=True)
        assert {row["player"]: (row["place"], row["tied"]) for row in rows} == floor.places
        prizes = {row["player"]: row["prize"] for row in rows}
        assert prizes == pytest.approx(floor.prizes(shares), abs=2e-9)
        dealt = Counter(
            (p, bot) for h in hands for p, bot in zip(h["players"], h["bots"], strict=True)
        )
        assert {(row["player"], row["bot"]): row["hands"] for row in rows} == dealt
        seen += floor.seen
    assert set(expected.split()) <= set(seen)


@pytest.mark.parametrize("by", ["all", "big_blind"])
def test_short_blinds_and_antes_pay_right(by):
    keys = events(6, 14, schedule=[[3, 7, 2], [9, 19, 5]], level_hands=3)
    for hand in hands_of(
        bots=["caller", "random", "folder"], seats=5, stack=50, ante_by=by, **keys
    ):
        ante = min(2 if hand["level"] == 1 else 5 * 2 ** (hand["level"] - 2), 700)
        check_payouts(hand, ante * (by == "all"))


def test_the_stakes_follow_the_schedule_and_then_double():
    keys = events(1, 2, schedule=[[1, 2], [2, 5, 1]], level_hands=[3, 2])
    hands = hands_of(bots=["folder"], stack=1000, **keys)[:9]
    stakes = [(sorted(posts(h, "blind").values()), posts(h, "ante").get(0)) for h in hands]
    assert (
        stakes == [([1, 2], None)] * 3 + [([2, 5], 1)] * 2 + [([4, 10], 2)] * 2 + [([8, 20], 4)] * 2
    )
    assert [hand["level"] for hand in hands] == [1, 1, 1, 2, 2, 3, 3, 4, 4]


def test_given_stakes_are_the_first_levels_and_rise_in_proportion():
    keys = events(1, 2, schedule=[[10, 20], [15, 30, 9]])
    second = job_for(blinds=[40, 100], ante=10, **keys).structure.games[1][0][2].stakes
    assert (second.blinds, second.ante) == ((60, 150), 15)
    second = job_for(variant="razz", **keys).structure.games[1][0][2].stakes
    assert (second.blinds, second.ante, second.bring_in, second.big_bet) == ((), 9, 15, 60)


def test_the_cap_stays_heads_up():
    keys = {"bots": ["raiser"], "limit": "fixed", "seats": 2}
    ring, event = hands_of(format="ring", hands=2, **keys)[0], hands_of(**events(1, 2), **keys)[0]
    raises = [
        sum(e["kind"] == "raise" and not e["round"] for e in h["events"]) for h in (ring, event)
    ]
    assert raises == [99, 3]


@pytest.mark.parametrize("game", [*BETTING_GAMES, "horse"])
@pytest.mark.mostly_slow(6)
def test_every_game_ends_even_among_bots_that_only_fold(play, game):
    for bots, limit in zip([["folder"], ["random", "folder"]] * 2, LIMITS, strict=True):
        keys = events(2, 13, level_hands=2, schedule=[[0, 20]])
        run = play(keys, variant=game, limit=limit, bots=bots, ante=0, stack=90, record="none")
        assert run.places.filter(place=1)["tied"].to_list() == [1, 1]
        assert run.places["prize"].sum() == pytest.approx(26)
        assert run.standings["chips"].sum() == 0


def test_a_game_whose_pots_are_all_split_ends_on_chips(play):
    game = {"name": "even", "rankings": ["high", "deuce_to_seven"]}
    game["phases"] = ["blinds", {"deal_down": 5}, {"bet": "small"}, "showdown"]
    run = play(events(1, 2, level_hands=1), variant=game, bots=["caller"], stack=20, record="none")
    assert run.places["place", "tied", "prize"].rows() == [(1, 2, 1.0)] * 2


def test_the_deck_follows_the_number_dealt_in():
    hands = hands_of(variant="draw5_7a", bots=["caller"], stack=100, **events(10, 5))
    assert {len(hand["bots"]) for hand in hands if "6" in "".join(hand["hole"])} == {5}
    assert {len(hand["bots"]) for hand in hands} == {2, 3, 4, 5}


def test_each_bot_gets_each_chair_over_the_same_deals(play):
    run = play(events(6, 20), bots=["tight", "caller", "random"], seats=6, record="all")
    places = run.places.with_columns(match=pl.col("event") // 3)
    assert set(places.group_by("match", "table", "chair").agg(pl.col("bot").n_unique())["bot"]) == {
        3
    }
    assert set(places.group_by("event", "bot").len()["len"]) == {6, 7}
    firsts = [hands[0] for hands in by_event(run.hands.sort("hand").collect().rows(named=True))]
    assert [first["hole"] == firsts[0]["hole"] for first in firsts] == [True] * 3 + [False] * 3


def test_more_bots_than_entrants_take_turns_evenly(play):
    run = play(events(42, 3), record="none")
    assert set(by_bot(run, "entries").values()) == {18}
    assert run.places.group_by("event").agg(pl.col("bot").n_unique())["bot"].min() == 3


def test_the_standings_follow_from_the_places(play):
    run = play(events(91, 25), bots=["tight", "loose", "random"], seats=6, stack=400, record="none")
    middle = pl.col("place") + (pl.col("tied") - 1) / 2
    expected = run.places.group_by("bot").agg(
        rate=100 * (pl.col("prize").mean() - 1),
        hands=pl.col("hands").sum(),
        entries=pl.len(),
        winnings=(pl.col("prize") - 1).sum(),
        in_the_money=(pl.col("prize") > 0).mean(),
        wins=(pl.col("place") == 1).sum(),
        mean_place=middle.mean(),
        place_sd=middle.std(0),
    )
    for column in expected.columns[1:]:
        assert by_bot(run, column) == pytest.approx(dict(expected["bot", column].rows()), abs=1e-6)
    assert run.places["event"].n_unique() == 91
    assert set(run.standings["unit"]) == {"percent"}
    assert (run.standings["ci_low"] < run.standings["rate"]).all()
    tops = run.places.filter(bot="tight").select(
        ((pl.col("place") + pl.col("tied")).clip(None, 3) - pl.col("place")).clip(0)
        / pl.col("tied")
    )
    assert run.finishes.row(
        by_predicate=(pl.col("bot") == "tight") & (pl.col("from_place") == 1)
    ) == ("tight", 1, 2, pytest.approx(tops.to_series().mean()))


def test_in_duplicate_identical_bots_come_out_exactly_equal(play):
    run = play(events(30, 20), bots=["tight"] * 3, record="none")
    assert run.standings["rate"].to_list() == [0, 0, 0]


@pytest.mark.parametrize(("entrants", "seats"), [(2, 2), (5, 9), (11, 4)])
def test_no_starting_seat_is_better(play, entrants, seats):
    keys = events(6000, entrants, "multi_table", level_hands=1, payouts=[1])
    run = play(
        keys, bots=["folder", "folder"], seats=seats, stack=30, duplicate=False, record="none"
    )
    wins = run.places.filter(place=1).group_by("table", "chair").len()["len"]
    assert len(wins) == -(-entrants // seats) * seats
    assert chisquare(wins).pvalue > 0.001
    assert all(row["ci_low"] < 0 < row["ci_high"] for row in run.standings.rows(named=True))


@pytest.mark.slow
@pytest.mark.parametrize(("entrants", "count"), [(6, 200), (45, 100)])
def test_intervals_hold_the_true_return(play, entrants, count):
    keys = {"bots": ["loose"] * 3, "duplicate": False, "record": "none", "stack": 500}
    firsts = [
        play(events(count, entrants), seed=seed, **keys).standings.filter(bot="loose")
        for seed in range(300)
    ]
    assert (
        0.91
        <= np.mean([(t["ci_low"] < 0).item() and (t["ci_high"] > 0).item() for t in firsts])
        <= 0.99
    )


@pytest.mark.parametrize(
    ("payouts", "entrants", "expected"),
    [
        (None, 9, [4.5, 2.7, 1.8]),
        (None, 6, [3.9, 2.1]),
        (None, 3, [3]),
        ("Winner_Takes_All", 9, [9]),
        ([0.5, 0.25, 0.25, 0], 4, [2, 1, 1]),
        ({"paid": 0.3}, 9, [1 + 36 / 11, 1 + 18 / 11, 1 + 12 / 11]),
    ],
)
def test_payout_tables(payouts, entrants, expected):
    job = job_for(**events(1, entrants, payouts=payouts))
    assert job.info.prizes == pytest.approx(expected)
    assert sum(job.stacks.rules.prizes) == entrants * 10**9


def test_a_schedule_and_payouts_in_files_are_saved_with_the_run(cli, tmp_path):
    write(tmp_path / "my files/fast.yaml", "levels: [[5, 10], [50, 100, 10]]")
    write(tmp_path / "my files/top.yaml", "shares: {2: [1], 4: [3, 1]}")
    words = ["format.schedule=my files/fast.yaml", "format.payouts=my files/top.yaml", "out=a"]
    assert (
        cli("run", "format=sit_and_go", "format.events=5", "seats=4", "cluster=inline", *words)[0]
        == 0
    )
    assert load("a").config["format"]["schedule"] == [[5, 10], [50, 100, 10]]
    assert cli("run", "a/config.yaml", "out=b")[::2][0] == 0
    assert (load("b").digest, load("b").manifest["prizes"]) == (load("a").digest, [3, 1])
    assert cli("run", "a/config.yaml", "format=multi_table", "out=d")[0] == 0
    assert load("d").manifest["prizes"] == [67.5, 22.5]
    assert cli("run", "a/config.yaml", "format=ring", "hands=12", "out=c")[0] == 0
    assert load("c").config["stack"] == 200


def test_a_bot_sees_the_event(play, tmp_path):
    act = """
    swept = obs.icm([sum(obs.event.stacks[p] for p in obs.players)] + [0] * (obs.seats - 1))
    print(json.dumps([obs.event, obs.players, obs.blinds, obs.ante, obs.icm(), swept]))
    return Action.call()
    """
    bot = write_bot(tmp_path / "seer.py", act, "import json")
    keys = events(1, 12, schedule=[[5, 10], [10, 20, 1]], level_hands=2, payouts=[2, 1])
    run = play(keys, bots=[bot], seats=4, stack=100, max_log="10MB")
    seen = [json.loads(line) for line in (run.path / "logs/seer.log").read_text().splitlines()]
    assert seen[0][0] == [1, 2, 12, 12, [100] * 12, [8, 4]]
    assert seen[0][2:5] == [[5, 10], 0, pytest.approx([1] * 4)]
    recorded = {
        (h["level"], *h["players"], *h["stacks"]) for h in run.hands.collect().rows(named=True)
    }
    for (level, _, _, left, stacks, _), players, blinds, *_ in seen:
        assert (level, *players, *(stacks[player] for player in players)) in recorded
        assert (sum(stacks), left, blinds[1]) == (1200, np.count_nonzero(stacks), 5 * 2**level)
    assert seen[-1][-1] == pytest.approx([8, 4])


@pytest.mark.parametrize("bot", ["tight", "loose", "equity"])
def test_a_short_stack_pushes_or_folds(bot):
    pushed = {}
    keys = events(1500, 6, schedule=[[10, 20]], level_hands=1)
    for hand in hands_of(bots=[bot], stack=160, **keys):
        first = next(e for e in hand["events"] if e["kind"] in ("fold", "call", "raise", "win"))
        if hand["level"] == 1:
            assert (first["kind"], first["amount"]) in [("fold", 0), ("raise", 160)]
            hole = hand["hole"][first["seat"]]
            pushed.setdefault("".join(sorted(hole[::2])), []).append(first["kind"] == "raise")
    assert all(pushed["AA"] + pushed["AK"] + pushed["TT"])
    assert not any(pushed["27"] + pushed["38"])
    assert 0.12 < np.mean([each for row in pushed.values() for each in row]) < 0.33


def test_short_stacks_beat_those_who_push_or_call_anything(play, tmp_path):
    pusher = write_bot(
        tmp_path / "pusher.py",
        "return Action.raise_to(obs.max_raise_to) if obs.can_raise else Action.call()",
    )
    for rival in (pusher, "caller", "folder"):
        run = play(events(1200, 4), bots=["tight", rival], stack=160, record="none")
        assert by_bot(run, "ci_low")["tight"] > 0


def test_a_run_of_events_resumes_extends_verifies_and_shows(play, cli):
    keys = {"bots": ["tight", "random"], "seats": 5, "stack": 200, "record": "none"}
    whole, part = play(events(9, 12), **keys), play(events(3, 12), **keys)
    assert "Give format.events" in cli("resume", part.path, "hands=9")[2]
    assert "format.events must be at least 3" in cli("resume", part.path, "format.events=1")[2]
    assert cli("resume", part.path, "format.events=9")[0] == 0
    assert load(part.path).digest == whole.digest
    assert load(part.path).places.equals(whole.places)
    assert "all 9 events repeat" in cli("verify", part.path)[1]
    hand = hands_of(**events(9, 12), bots=keys["bots"], seats=5, stack=200)[-1]
    assert f"event 8, level {hand['level']}, table 0" in cli("show", whole.path, hand["hand"])[1]
    assert "its event had ended" in cli("show", whole.path, hand["hand"] + 1)[2]
    whole.places.reverse().write_parquet(whole.path / "places.parquet")
    assert "places.parquet does not follow" in cli("verify", whole.path)[2]


def test_events_go_on_without_a_disqualified_bot(play, cli, tmp_path):
    bot = write_bot(tmp_path / "bad.py", "1 / 0")
    run = play(
        events(30, 6), {"disqualify.faults": 40}, bots=["tight", bot, "random"], record="none"
    )
    entries = by_bot(run, "entries")
    assert entries["bad"] == 0 < entries["tight"] == entries["random"]
    assert run.standings["winnings"].sum() == pytest.approx(0)
    assert cli("verify", run.path)[0] == cli("report", run.path)[0] == 0


def test_events_stop_once_decided(play):
    run = play(events(50_000, 4), bots=["tight", "random"], stop={"decided": True}, record="none")
    assert run.places["event"].n_unique() < 1000
    assert by_bot(run, "ci_low")["tight"] > 0


def test_ten_thousand_entrants(play):
    run = play(events(1, 10_000), bots=["tight", "loose", "random"], record="none")
    ends = run.places.group_by("place", "tied").len().sort("place")
    assert (ends["tied"] == ends["len"]).all()
    assert (ends["place"] + ends["tied"]).to_list() == [*ends["place"][1:], 10_001]
    assert run.places["prize"].sum() == pytest.approx(10_000)
    assert len(run.manifest["prizes"]) == 1500


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"variant": "chinese"}, "no betting and no stacks"),
        ({"format.entrants": 11}, "or use format=multi_table"),
        ({"format.entrants": 7, "seats": 6}, "one table, of 6 seats"),
        ({"format.entrants": 50_001}, "from 2 to 50,000"),
        ({"format.rake": 0.1}, "format.rake needs format=ring"),
        ({"format.payouts": [1, 2]}, "never rise"),
        ({"format.payouts": [3, 2, 1], "seats": 2}, "pays 3 places, and there are 2 entrants"),
        ({"format.payouts": {}}, "either shares or paid"),
        ({"format.schedule": "trubo"}, "Did you mean 'turbo'"),
        ({"format.schedule": [[5, 10], [2, 4]]}, "falls at level 2"),
        ({"format.schedule": [10, 20]}, "each level"),
        ({"stack": [100, 200]}, "equal stacks"),
        ({"luck": True}, "an event pays for places"),
        ({"stop.decided": True, "seats": 3}, "every bot in every event"),
    ],
)
def test_nonsense_is_refused(play, keys, message):
    with pytest.raises(InputError, match=message):
        play({"format.events": 2} | keys, format="sit_and_go")


def test_a_default_of_one_format_does_not_carry_over_to_another(play):
    saved = play(events(1, None, "sit_and_go"), bots=["random"]).path / "config.yaml"
    assert len(play(saved, {"format": "multi_table", "format.events": 1}).manifest["prizes"]) == 14


def test_a_bot_that_never_cashes_has_room_in_its_interval(play):
    run = play(events(90, 45, payouts=[1]), bots=["tight", "loose", "caller"], record="none")
    row = run.standings.row(-1, named=True)
    assert (row["bot"], row["wins"], row["ci_low"]) == ("caller", 0, -100)
    # With no win seen, the exact Poisson bound is 3.69 of them.
    assert row["ci_high"] >= 100 * (3.69 * 45 / row["entries"] - 1)
