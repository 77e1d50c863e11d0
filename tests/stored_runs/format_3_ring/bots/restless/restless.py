from tournament import Action, Bot


class Restless(Bot):
    def choose_seat(self, lobby):
        return "sit_out" if lobby.hand % 7 == 3 else None

    def act(self, obs):
        return Action.call() if self.rng.random() < 0.8 else Action.fold()
