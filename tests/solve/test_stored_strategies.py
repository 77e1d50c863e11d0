"""Stored runs hold strategy files, so such a file must play alike in every release.

These files are never written again. That of `sampled_cfr` has made-up buckets and weights, since
real ones take megabytes.
"""

import json
import lzma

import pytest
from support import ROOT

from tournament.bots.strategy_files import LOADERS

STORED = ROOT / "tests/stored_runs/strategies"
PLAY = {
    "exact_cfr": ({"variant": "leduc"}, "1140897da186cfe5"),
    "exact_response": ({"variant": "leduc"}, "694689e5b4690928"),
    "learned": ({}, "f6156ba4b165ff15"),
    "learned_draw": ({"variant": "draw5"}, "2c53f293c3c6c6f2"),
    "sampled_cfr": ({"stack": 60}, "9c56a9645615fca5"),
}


@pytest.mark.parametrize("name", PLAY)
def test_a_stored_strategy_plays_as_it_did(play, name):
    table, digest = PLAY[name]
    bots = [STORED / f"{name}.strategy", "random", "caller"]
    run = play(bots=bots, hands=1000, luck=False, report=False, **table)
    assert run.digest[:16] == digest


def test_every_method_has_a_stored_strategy():
    methods = set()
    for name in PLAY:
        with lzma.open(STORED / f"{name}.strategy") as file:
            methods.add(json.loads(file.readline())["method"])
    assert methods == set(LOADERS)
