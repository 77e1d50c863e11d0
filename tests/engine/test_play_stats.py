"""The engine's counts, against the recorded hands read one event at a time."""

from collections import Counter, defaultdict

import pytest


def counted_slowly(run):
    counts = defaultdict(Counter)
    for hand in run.hands.collect().iter_rows(named=True):
        seats, events = len(hand["bots"]), hand["events"]
        gone = {event["seat"] for event in events if event["kind"] in ("fold", "out")}
        for seat, bot in enumerate(hand["bots"]):
            own = [event for event in events if event["seat"] == seat]
            first = {event["kind"] for event in own if event["round"] == 0}
            later = Counter(event["kind"] for event in own if event["round"])
            showed, won = seat not in gone and seats - len(gone) > 1, hand["payouts"][seat]
            counts[bot].update(
                hands=1,
                vpip=int(bool(first & {"call", "bet", "raise"})),
                pfr=int(bool(first & {"bet", "raise"})),
                raises=later["bet"] + later["raise"],
                calls=later["call"],
                showdown=int(showed),
                showdown_won=int(showed and won > 0),
            )
            counts[bot]["showdown_rate" if showed else "no_showdown_rate"] += won * 50
            counts[bot][(seat - hand["button"]) % seats] += won
    return counts


@pytest.mark.parametrize(
    ("game", "seats"),
    [("holdem", 2), ("holdem", 6), ("stud7", 4), ("deuce_triple", 3), ("baseball", 3)],
)
def test_the_play_statistics_are_those_of_the_hands(play, game, seats):
    run = play(
        variant=game, seats=seats, bots=["tight", "loose", "random"], record="all", hands=300
    )
    counts = counted_slowly(run)
    assert len(run.play) == 3
    for row in run.play.iter_rows(named=True):
        own = counts[row["bot"]]
        for key in ("vpip", "pfr", "showdown", "showdown_rate", "no_showdown_rate"):
            assert row[key] == pytest.approx(own[key] / own["hands"]), key
        assert row["aggression"] == pytest.approx(own["raises"] / own["calls"])
        assert row["showdown_won"] == pytest.approx(own["showdown_won"] / own["showdown"])
    assert len(run.positions) == 3 * seats
    for bot, position, chips, rate in run.positions.rows():
        assert chips == counts[bot][position]
        assert rate == pytest.approx(chips * 50 / (counts[bot]["hands"] / seats))


def test_all_ins_are_counted(play):
    shares = play(bots=["raiser", "raiser", "folder"]).play["bot", "all_in"]
    assert dict(shares.rows()) == {"raiser": 0.5, "raiser_2": 0.5, "folder": 0}
