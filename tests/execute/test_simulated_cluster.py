"""The benchmark's simulated cluster, with the driver's time not charged, so that figures repeat."""

from importlib import import_module

import pytest
from support import ROOT


@pytest.fixture
def simulation(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("dispatch_simulation")


def test_long_matches_keep_a_worker_busy_for_each_seating(simulation):
    found = simulation.simulate(simulation.CASES["long_matches"], 50, is_charged=False)
    assert 0.19 < found.use <= 10 / 50
    assert len(found.notes) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "least"),
    [("alike", 0.98), ("slow_worker", 0.9), ("stalls", 0.9), ("slow_bot", 0.85)],
)
def test_500_workers_are_kept_busy(simulation, name, least):
    found = simulation.simulate(simulation.CASES[name], 500, is_charged=False)
    assert least <= found.use <= 1
    assert found.notes == []
