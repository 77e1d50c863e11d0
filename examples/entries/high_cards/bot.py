"""A Python entry, with a module of its own."""

from utils import has_high_card

from tournament import Action, Bot, Observation


class HighCards(Bot):
    def act(self, obs: Observation) -> Action:
        return Action.call() if has_high_card(obs.hole) else Action.fold()
