from tournament import Action, Bot


class Wary(Bot):
    def __init__(self, calls: float = 0.5):
        self.calls = calls

    def act(self, obs):
        return Action.call() if self.rng.random() < self.calls else Action.fold()
