"""The game file, by the checks that the competition's own reader makes."""

import pytest
from simulation import job_for

from tournament.bots.protocols.acpc import game_definition


def game_file(**keys):
    text = game_definition(job_for(bots=["caller"], acpc_rules=True, **keys).context())
    pairs = (line.split(" = ") for line in text.splitlines() if "=" in line)
    return {key: [int(value) for value in values.split()] for key, values in pairs}


@pytest.mark.parametrize("limit", ["fixed", "no_limit"])
@pytest.mark.parametrize("seats", range(2, 11))
def test_every_player_has_a_stack_and_a_blind(limit, seats):
    game = game_file(limit=limit, seats=seats, stack=300)
    assert (game["numPlayers"], len(game["blind"])) == ([seats], seats)
    # The reader supplies four stacks, and the competition's own limit games give none.
    assert game.get("stack") == (None if limit == "fixed" and seats <= 4 else [300] * seats)


def test_a_fixed_limit_stack_fits_in_32_bits():
    game = game_file(limit="fixed", seats=5, blinds=[5000, 10_000], stack=10**10)
    assert game["stack"] == [2**31 - 1] * 5
