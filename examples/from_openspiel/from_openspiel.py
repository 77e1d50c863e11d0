"""Plays an OpenSpiel policy, unchanged, at heads-up limit hold'em. It needs `open_spiel`.

tournament run 'bots=[caller,examples/from_openspiel]' limit=fixed heads_up_cap=true

The setting `policy` is `MODULE:NAME`: a class or a function that makes the policy from the game.
The module may be installed, or lie in this folder.
"""

from pkgutil import resolve_name
from typing import Any

import pyspiel

from tournament import Action, Bot, Observation

# Player 0 has the big blind, and player 1 the button.
GAME = pyspiel.load_game(
    "universal_poker(betting=limit,numPlayers=2,numRounds=4,blind=2 1,raiseSize=2 2 4 4,"
    "firstPlayer=2 1 1 1,maxRaises=3 4 4 4,numSuits=4,numRanks=13,numHoleCards=2,"
    "numBoardCards=0 3 1 1)"
)
FOLD, CALL, RAISE = range(3)
MOVES = {"check": CALL, "call": CALL, "bet": RAISE, "raise": RAISE}


def number_of(card: str) -> int:
    return 4 * "23456789TJQKA".index(card[0]) + "cdhs".index(card[1])


def state_of(obs: Observation) -> Any:
    """The hand in OpenSpiel. Unseen cards stand in for the opponent's, which no policy reads."""
    if (obs.variant, obs.limit, obs.seats, obs.blinds) != ("holdem", "fixed", 2, (1, 2)):
        raise ValueError("this bot needs variant=holdem limit=fixed seats=2 'blinds=[1,2]'")
    own, board = [*map(number_of, obs.hole)], [*map(number_of, obs.board)]
    other = [number for number in range(52) if number not in own + board][:2]
    actions = other + own if obs.seat == obs.button else own + other
    for event in obs.history:
        if event.kind == "board":
            actions += map(number_of, event.cards)
        elif event.kind in MOVES:
            actions.append(MOVES[event.kind])
    state = GAME.new_initial_state()
    for action in actions:
        if action not in state.legal_actions():
            raise ValueError("OpenSpiel's game has four bets a round: give heads_up_cap=true")
        state.apply_action(action)
    return state


class FromOpenSpiel(Bot):
    """Asks the policy for its probabilities, and draws a move from them."""

    def __init__(self, policy: str = "open_spiel.python.policy:UniformRandomPolicy") -> None:
        self.policy = resolve_name(policy)(GAME)

    def act(self, obs: Observation) -> Action:
        chances = self.policy.action_probabilities(state_of(obs))
        (move,) = self.rng.choices(list(chances), list(chances.values()))
        if move == RAISE and obs.can_raise:  # OpenSpiel's limit game has no all-ins.
            return Action.raise_to(obs.min_raise_to)
        return Action.fold() if move == FOLD else Action.call()
