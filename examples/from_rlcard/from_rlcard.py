"""Plays an RLCard agent for `limit-holdem`, unchanged, heads-up. It needs `rlcard`.

tournament run 'bots=[caller,examples/from_rlcard]' limit=fixed

The setting `agent` is `MODULE:NAME`: a class or a function that makes the agent, with no arguments.
The module may be installed, or lie in this folder. In RLCard a street is opened by whoever did not
close the last one. Here the big blind opens each, as the rules of poker have it.
"""

from collections import OrderedDict
from pkgutil import resolve_name
from typing import Any

import numpy as np

from tournament import Action, Bot, Observation

ACTIONS = ("call", "raise", "fold", "check")  # By RLCard's numbers.
MOVES = {"call": "call", "check": "check", "bet": "raise", "raise": "raise"}
MOST_RAISES = 4  # In a round.
CARDS = [suit + rank for suit in "SHDC" for rank in "A23456789TJQK"]
RULE_AGENT = "rlcard.models.limitholdem_rule_models:LimitholdemRuleAgentV1"


def put_in(obs: Observation) -> list[int]:
    """By seat. Both have put the same into the rounds that are over."""
    return [(obs.pot - sum(obs.bets)) // 2 + bet for bet in obs.bets]


def state_of(obs: Observation) -> dict[str, Any]:
    """What RLCard's environment would give its agent."""
    if (obs.variant, obs.limit, obs.seats, obs.blinds) != ("holdem", "fixed", 2, (1, 2)):
        raise ValueError("this bot needs variant=holdem limit=fixed seats=2 'blinds=[1,2]'")
    hand, board = ([c[::-1].upper() for c in cards] for cards in (obs.hole, obs.board))
    moves = [event for event in obs.history if event.kind in MOVES]
    raised = [event.round for event in moves if MOVES[event.kind] == "raise"]
    raises = [min(raised.count(number), MOST_RAISES) for number in range(4)]
    is_legal = {"call": obs.to_call > 0, "fold": True, "check": obs.to_call == 0}
    is_legal["raise"] = obs.can_raise and raises[obs.round] < MOST_RAISES
    legal = [action for action in ACTIONS if is_legal[action]]
    vector = np.zeros(72)
    vector[[CARDS.index(card) for card in hand + board]] = 1
    vector[[52 + 5 * number + count for number, count in enumerate(raises)]] = 1
    return {
        "obs": vector,
        "legal_actions": OrderedDict.fromkeys(map(ACTIONS.index, legal)),
        "raw_legal_actions": legal,
        "raw_obs": {
            "hand": hand,
            "public_cards": board,
            "all_chips": put_in(obs),
            "my_chips": put_in(obs)[obs.seat],
            "legal_actions": legal,
            "raise_nums": raises,
        },
        "action_record": [(event.seat, MOVES[event.kind]) for event in moves],
    }


class FromRLCard(Bot):
    """Asks the agent as RLCard does when it evaluates one."""

    def __init__(self, agent: str = RULE_AGENT) -> None:
        self.agent = resolve_name(agent)()

    def act(self, obs: Observation) -> Action:
        state = state_of(obs)
        answer, _ = self.agent.eval_step(state)
        move = answer if self.agent.use_raw else ACTIONS[answer]
        if move == "raise" and move in state["raw_legal_actions"]:
            return Action.raise_to(obs.min_raise_to)
        # As in RLCard, an illegal action checks or folds.
        return Action.call() if move == "call" else Action.fold()
