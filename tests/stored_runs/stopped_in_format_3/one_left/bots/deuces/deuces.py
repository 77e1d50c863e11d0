from tournament import Action, Bot


class Deuces(Bot):
    def act(self, obs):
        if obs.round == 0 and all(card.rank == 2 for card in obs.hole):
            raise ValueError("a pair of deuces")
        return Action.call()
