from tournament import Action, Bot


class Talker(Bot):
    def act(self, obs):
        if obs.can_raise and self.rng.random() < 0.3:
            total = self.rng.randint(obs.min_raise_to, obs.max_raise_to)
            return Action.raise_to(total, note=f"{obs.hole[0]} ♠\nis worth {total}")
        return Action.call()

    def choose_draw(self, obs):
        return Action.give_up(obs.hole[:2], note="the first two")

    def choose_buy_in(self, lobby):
        return self.rng.randint(lobby.min_buy_in, lobby.max_buy_in)
