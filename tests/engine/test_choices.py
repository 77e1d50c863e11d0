"""Every choice in a game is the bot's."""

import polars as pl
import pytest
from support import GAMES, LIMITS, write_bot

from tournament import RunError

ACT = """
    if obs.can_raise and self.rng.random() < 0.3:
        return Action.raise_to(self.rng.randint(obs.min_raise_to, obs.max_raise_to))
    return Action.call()
"""


def own_events(run, kind):
    hands = run.hands.explode("events").unnest("events").filter(kind=kind)
    return hands.filter(pl.col("bots").list.get("seat") == "mine").collect()


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.mostly_slow(3)
def test_a_bot_with_act_alone_and_the_built_in_ones_play_every_game(play, tmp_path, game):
    bots = [write_bot(tmp_path / "mine.py", ACT), "tight", "equity", "random", "raiser", "folder"]
    for limit, seats in zip(LIMITS, [GAMES[game][-1], 2, 3, GAMES[game][-1]], strict=True):
        run = play(variant=game, limit=limit, seats=seats, bots=bots, hands=12, stack=40)
        assert run.standings["chips"].sum() == 0 < run.standings["hands"].min()


@pytest.mark.parametrize(
    ("game", "method", "answer", "kind", "holds"),
    [
        ("draw5", "draw", "obs.hole[:4]", "discard", pl.col("amount") == 4),
        ("craps", "open", "Action.raise_to(2)", "bet", pl.col("amount") == 2),
        ("chameleon", "swap", "'wild'", "move_wild", pl.col("amount") == 2),
        ("stud7", "bring_in", "Action.raise_to(2)", "bet", pl.col("round") == 0),
    ],
)
def test_a_method_makes_its_choice(play, tmp_path, game, method, answer, kind, holds):
    members = f"def choose_{method}(self, obs): return {answer}"
    run = play(variant=game, bots=[write_bot(tmp_path / "mine.py", members=members), "caller"])
    events = own_events(run, kind)
    assert len(events.filter(holds)) == len(events) > 20


@pytest.mark.parametrize("kind", ["pass", "discard"])
def test_a_bot_picks_the_cards_that_it_gives_up(play, tmp_path, kind):
    members = f"""
        def choose_{kind}(self, obs):
            self.chosen = sorted(obs.hole, reverse=True)[: obs.to_choose]
            return self.chosen

        def hand_ended(self, result):
            for event in result.history:
                if (event.kind, event.seat) == ("{kind}", result.seat):
                    assert sorted(event.cards) == sorted(self.chosen)
    """
    run = play(variant="craps", bots=[write_bot(tmp_path / "mine.py", members=members), "caller"])
    assert len(own_events(run, kind)) > 100


@pytest.mark.parametrize("big", [False, True])
def test_a_bot_picks_the_size_on_an_open_pair(play, tmp_path, big):
    act = "return Action.raise_to(obs.min_raise_to) if obs.big_raise_to else Action.call()"
    bot = write_bot(tmp_path / "mine.py", act, members=f"def choose_big_bet(self, o): return {big}")
    bets = own_events(play(variant="stud7", bots=[bot, "caller"]), "bet")
    assert set(bets["amount"]) == {4 if big else 2}


def test_a_chinese_bot_sets_its_rows_and_is_told_the_scores(play, tmp_path):
    members = """
        def choose_rows(self, obs):
            front, middle, back = super().choose_rows(obs)
            self.front = set(front)
            return list(front), "".join(middle), back

        def hand_ended(self, result):
            assert set(result.shown[result.seat][:3]) == self.front
            assert tuple(map(sum, result.scores)) == result.payouts
    """
    run = play(variant="chinese", bots=[write_bot(tmp_path / "mine.py", members=members), "random"])
    assert run.standings.select("bot", "unit").row(0) == ("mine", "points")


@pytest.mark.parametrize(
    ("game", "method", "answer", "cause"),
    [
        ("draw5", "draw", "None", "choose_draw cannot return None"),
        ("craps", "pass", "[]", r"cannot play Action.give_up\(''\). Legal: pass \d of"),
        ("chameleon", "swap", "True", "choose_swap cannot return True"),
        ("chinese", "rows", "obs.hole[:5], obs.hole[5:8], obs.hole[8:]", "rows of 3, 5 and 5"),
    ],
)
def test_a_wrong_choice_is_explained(play, tmp_path, game, method, answer, cause):
    bot = write_bot(
        tmp_path / "mine.py", members=f"def choose_{method}(self, obs): return {answer}"
    )
    with pytest.raises(RunError, match=f'mine.py", line 4, in choose_{method}\n.*{cause}'):
        play(variant=game, bots=[bot, "caller"], on_fault="raise")
