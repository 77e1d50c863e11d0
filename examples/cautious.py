"""A first bot: it raises good hands, and calls when the price is right.

tournament run 'bots=[tight,examples/cautious.py]' bots.cautious.raise_above=0.8
"""

from tournament import Action, Bot, Observation


class Cautious(Bot):
    def __init__(self, raise_above: float = 0.7, bluff: float = 0.05) -> None:
        self.raise_above = raise_above
        self.bluff = bluff

    def act(self, obs: Observation) -> Action:
        equity = obs.equity()
        if obs.can_raise and (equity > self.raise_above or self.rng.random() < self.bluff):
            return Action.raise_to(obs.min_raise_to)
        price = obs.to_call / (obs.pot + obs.to_call)
        return Action.call() if equity > price else Action.fold()
