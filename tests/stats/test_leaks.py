"""`run.leaks` and the tracker's figures, against a count made from the recorded hands."""

import leak_count
import pytest

BOTS = ["random", "tight", "loose"]
FIGURES = ["three_bet", "fold_to_three_bet", "cbet", "fold_to_cbet"]


def cells_of(run, big_blind=2):
    rows = run.leaks.iter_rows()
    return {tuple(row[:3]): (row[3], round(row[4] * row[3] * big_blind / 100)) for row in rows}


def shares_of(run):
    rows = run.play.iter_rows(named=True)
    return {
        (row["bot"], name): row[name] for row in rows for name in FIGURES if row[name] is not None
    }


STUD = {"has_blinds": False, "has_board": False}
GAMES = {
    "heads-up": ({}, {}),
    "six seats": ({"seats": 6}, {}),
    "uneven stacks": ({"seats": 4, "stack": [200, 30, 9, 60], "duplicate": False}, {}),
    "fixed limit": ({"seats": 3, "limit": "fixed"}, {}),
    "omaha": ({"variant": "omaha", "seats": 3}, {}),
    "stud": ({"variant": "stud7", "seats": 3}, STUD),
}


@pytest.mark.parametrize("name", GAMES)
def test_each_cell_and_each_figure_is_as_the_hands_show(play, name):
    keys, game = GAMES[name]
    run = play(bots=BOTS, hands=600, record="all", leaks=True, **keys)
    cells, shares = leak_count.count(run.hands.collect(), **game)
    assert cells_of(run) == cells
    assert shares_of(run) == pytest.approx(shares)
    assert {figure for _, figure in shares} == set(FIGURES)
