"""A bot that learns, from the hands of a match, who folds to a bet, and then bluffs them.

tournament run 'bots=[folder,caller,examples/learner.py]'
"""

from collections import Counter

from tournament import Action, Bot, HandResult, Observation


class Learner(Bot):
    def __init__(self, bluff_above: float = 0.55) -> None:
        self.bluff_above = bluff_above
        self.faced: Counter[int] = Counter()
        self.folded: Counter[int] = Counter()

    def hand_ended(self, result: HandResult) -> None:
        for event in result.history:
            if event.seat is not None and event.kind in ("fold", "call", "raise"):
                self.faced[event.seat] += 1
                self.folded[event.seat] += event.kind == "fold"

    def act(self, obs: Observation) -> Action:
        all_fold = 1.0
        for seat in obs.live:
            if seat != obs.seat:
                all_fold *= (self.folded[seat] + 1) / (self.faced[seat] + 2)
        equity = obs.equity(samples=64)
        is_cheap = obs.to_call <= obs.small_bet
        if obs.can_raise and (equity > 0.7 or (is_cheap and all_fold > self.bluff_above)):
            pot_size = max(obs.bets) + obs.pot + obs.to_call
            return Action.raise_to(max(obs.min_raise_to, min(pot_size, obs.max_raise_to)))
        return Action.call() if equity * (obs.pot + obs.to_call) > obs.to_call else Action.fold()
