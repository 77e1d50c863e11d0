"""Every worker's child starts without the libraries that only the driver needs."""

import pickle
import subprocess
import sys

import pytest

from tournament.planning.plan import make_plan

START = """
import pickle, sys, tournament.worker.crash_recovery
pickle.load(sys.stdin.buffer)
print(*{"polars", "scipy", "hydra", "ray"} & sys.modules.keys())
"""


@pytest.mark.mostly_slow(1)
@pytest.mark.parametrize("format", ["race", "ring", "multi_table"])
def test_a_job_is_unpacked_without_them(format):
    job = make_plan(None, {"format": format, "bots": ["tight", "loose"], "cluster": "inline"}).job
    heavy = subprocess.check_output([sys.executable, "-c", START], input=pickle.dumps(job))
    assert heavy.split() == []
