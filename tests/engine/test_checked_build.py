import os
import subprocess
import sys

import pytest

CODE = """
from engine_ext.bindings.evaluation import rank_cards
from tournament.games.stakes import shipped_game
rank_cards(shipped_game("holdem"), 0, [0], [], [{card}])
"""


@pytest.mark.skipif(not os.environ.get("ENGINE_CHECKED"), reason="for `make test-checked`")
def test_an_index_out_of_bounds_stops_the_process(tmp_path):
    path = {"PYTHONPATH": os.path.abspath(os.environ["PYTHONPATH"])}

    def status(card):
        command = [sys.executable, "-c", CODE.format(card=card)]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | path).returncode

    assert status(card=52) == 0 > status(card=53)
