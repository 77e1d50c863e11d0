from tournament import Action, Bot


class Flawed(Bot):
    def __init__(self, least: int = 2):
        self.least = least

    def act(self, obs):
        if obs.hole[0] == "As" and obs.round == 3:
            return None
        return Action.call() if obs.hole[0].rank >= self.least else Action.fold()
