"""A new estimator is one Cython file and one line in the registry."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from support import ROOT, edit, write

from engine_ext.estimators.estimator import PER_BET
from engine_ext.estimators.registry import ESTIMATORS
from engine_ext.runners.row_layout import row_columns
from tournament import load
from tournament.records.rows import joined
from tournament.store.ledger import read_ledger

# It calls a player's whole result luck, so what it must give is known from the chips.
FATALIST = """
from libc.stdint cimport int64_t

from engine_ext.cards.card cimport MAX_SEATS
from engine_ext.estimators.estimator cimport LUCK_PER_BET, Estimate, Estimator, handle_of
from engine_ext.game.dealer cimport Dealer
from engine_ext.game.state cimport HAND_OVER, Move, Public

cdef struct Start:
    int64_t stack[MAX_SEATS]

cdef bint start_game(Estimate* estimate, const Dealer* dealer) noexcept nogil:
    return dealer.rules.blind_count > 0

cdef void start_hand(Estimate* estimate, const Dealer* dealer) noexcept nogil:
    cdef const Public* public = &dealer.hand.public
    cdef int seat
    for seat in range(public.seats):
        (<Start*>estimate.state).stack[seat] = public.stack[seat] + public.paid[seat]

cdef void before_move(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil:
    pass

cdef void after_move(Estimate* estimate, const Dealer* dealer, Move move) noexcept nogil:
    cdef int64_t won
    cdef int seat
    if dealer.hand.public.decision == HAND_OVER:
        for seat in range(dealer.hand.public.seats):
            won = dealer.hand.public.stack[seat] - (<Start*>estimate.state).stack[seat]
            estimate.gained[seat] = won * LUCK_PER_BET // dealer.rules.small_bet

ESTIMATOR = handle_of(
    Estimator("fate", 7, sizeof(Start), start_game, start_hand, before_move, after_move)
)
"""
SETUP = f"""
from Cython.Build import cythonize
from setuptools import Extension, setup

module = Extension("fatalist", ["fatalist.pyx"], extra_compile_args=["-O0", "-g0"])
setup(ext_modules=cythonize(module, include_path=[{str(ROOT)!r}], language_level=3))
"""


def rows_of(run):
    return joined([batch.rows for batch in read_ledger(run.path)])


@pytest.mark.slow
def test_a_new_estimator_is_chosen_saved_resumed_and_verified(cli, play, tmp_path, monkeypatch):
    (source := tmp_path / "source").mkdir()
    write(source / "fatalist.pyx", FATALIST)
    write(source / "setup.py", SETUP)
    subprocess.run([sys.executable, "setup.py", "-q", "build_ext", "-i"], cwd=source, check=True)
    monkeypatch.syspath_prepend(source)
    monkeypatch.setitem(ESTIMATORS, "fatalist", "fatalist")

    keys = {"bots": ["tight", "random"], "seats": 3}
    run = play(luck="fatalist", hands=300, **keys)
    assert (run.config["luck"], run.config["revisions"]["fate"]) == ("fatalist", 7)
    assert cli("resume", run.path, "hands=600")[0] == cli("verify", run.path)[0] == 0
    run, plain = load(run.path), play(luck=False, hands=600, **keys)
    rows = rows_of(run)
    assert rows["chips"].any()
    assert np.array_equal(rows["fate"], rows["chips"] * PER_BET // run.manifest["unit_chips"])
    assert "fate" in pl.read_parquet_schema(next(run.path.glob("blocks/*")))
    assert (run.digest, run.standings["rate"].to_list()) == (plain.digest, [0, 0])

    assert not rows_of(play(luck="fatalist", variant="razz", **keys))["fate"].any()
    edit(run.path / "config.yaml", "fate: 7", "fate: 6")
    assert "fate was at revision 6 and is now at 7" in cli("verify", run.path)[2]


def test_the_default_estimator_by_name_is_luck_true(play):
    named, plain = (play(bots=["tight", "loose"], luck=luck) for luck in ("cards", True))
    assert (named.config["luck"], plain.config["fallbacks"]["estimator"]) == ("cards", "cards")
    assert rows_of(named)["luck"].any()
    assert np.array_equal(rows_of(named), rows_of(plain))


def test_an_estimator_cannot_take_another_column():
    with pytest.raises(ValueError, match="cannot be named chips"):
        row_columns(2, "reset", 1, "chips")
