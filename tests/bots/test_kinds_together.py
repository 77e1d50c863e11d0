"""Every kind of bot plays as a plain Python one does, whichever others are at its table.

Each move is a hash of the view, so a field that comes from another table changes the digest.
"""

import sys

import pytest
from compiled import c_bot
from support import write

pytestmark = pytest.mark.slow

STRATEGY = """
FIELDS = "seat seats button small_bet pot to_call hand_number match_length".split()
LISTS = "stacks", "bets"
CARDS = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
def total(numbers):
    return sum(place * (number or 0) for place, number in enumerate(numbers, 1))
def move(view, random):
    cards = [CARDS.index(card) for card in (*view["hole"], *view["board"])]
    bets = sum(each["amount"] for each in view["history"] if each["kind"] in ("bet", "raise"))
    lists = sum(total(view[name]) for name in LISTS)
    mixed = total(view[name] for name in FIELDS) + lists + sum(cards) + bets + int(random * 99)
    return mixed % 11 if view["max_raise_to"] and view["round"] < 2 else 3
"""
PYTHON = """
from strategy import FIELDS, LISTS, move
from tournament import Action, BatchBot, Bot
import numpy as np
class Plain(Bot):
    def act(self, obs):
        names = *FIELDS, *LISTS, "hole", "board", "max_raise_to", "round"
        view = {name: getattr(obs, name) for name in names}
        view["history"] = [each._asdict() for each in obs.history]
        chosen = move(view, self.rng.random())
        return [Action.fold(), Action.raise_to(obs.min_raise_to), Action.call()][min(chosen, 2)]
class AsProgram(Plain):
    def choose_bring_in(self, obs):
        self.rng.random()  # A program is sent a number with every decision.
        return Action.call()
class Waiting(Plain):
    async def act(self, obs):
        return Plain.act(self, obs)
class Batched(BatchBot):
    def act(self, batch):
        mixed = sum(place * getattr(batch, name) for place, name in enumerate(FIELDS, 1))
        mixed += (batch.stacks + batch.bets) @ np.arange(1, batch.bets.shape[1] + 1)
        mixed += batch.hole.clip(0).sum(1) + batch.board.clip(0).sum(1)
        mixed += (batch.history[..., 2] * (batch.history[..., 0] == 2)).sum(1)
        chosen = (mixed + (batch.random[:, 0] * 99).astype(int)) % 11
        actions = np.array([self.FOLD, self.RAISE, self.CALL])[chosen.clip(max=2)]
        return np.where((batch.max_raise_to > 0) & (batch.round < 2), actions, self.CALL)
"""
PROGRAM = """
import json, sys
from strategy import move
tables = {}
def decide(news):
    view = tables.setdefault(news["table"], {"history": []})
    view.update(news)
    view["history"][news["known_events"]:] = news["new_events"]
    chosen = move(view, news["random"]) if view["decision"] == "bet" else 2
    if chosen == 1:
        return {"action": "raise_to", "amount": view["min_raise_to"]}
    return {"action": "call" if chosen else "fold"}
input()
print(json.dumps({"ready": True, "only_new": True, "tables": 5}), flush=True)
for line in sys.stdin:
    print(json.dumps({"answers": list(map(decide, json.loads(line)["decisions"]))}), flush=True)
"""
C = """
if (view->decision != POKER_BET) return view->default_move();
int64_t mixed = view->seat + 2 * view->seats + 3 * view->button + 4 * view->small_bet
    + 5 * view->pot + 6 * view->to_call + 7 * view->hand_number + 8 * view->match_length;
mixed += (int)(view->random() * 99);
for (int i = 0; i < view->seats; i++) mixed += (i + 1) * (view->stacks[i] + view->bets[i]);
for (int i = 0; i < view->hole_count; i++) mixed += view->hole[i];
for (int i = 0; i < view->board_count; i++) mixed += view->board[i];
size_t count;
for (const PokerEvent *each = view->history(&count); count--; each++)
    mixed += each->amount * (each->kind == POKER_EVENT_BET || each->kind == POKER_EVENT_RAISE);
if (view->max_raise_to && view->round < 2 && mixed % 11 < 2)
    return (PokerMove){mixed % 11 ? POKER_RAISE_TO : POKER_FOLD, view->min_raise_to};
"""
LINEUPS = [
    "compiled Batched equity",
    "program program tight",
    "program Batched compiled",
    "Waiting compiled Batched",
]
# The defaults of these depend on the kinds of the bots.
ALIKE = {"max_block": 1, "duplicate": True, "share_deals": True, "luck": False, "leaks": True}
MATCHES = {"hands": 90, "match_length": 12, "luck": True}
EVENTS = {"format.events": 6, "format.level_hands": 2, "format.schedule": "turbo"}
RUNS = {
    "short last match": MATCHES | {"luck": "fitted"},
    "horse": MATCHES | {"variant": "horse", "game_hands": 2, "batch_size": 2},
    "ring": MATCHES | {"format": "ring", "format.sit_out": 0.1, "record": "all"},
    "sit_and_go": EVENTS | {"format": "sit_and_go"},
    "multi_table": EVENTS | {"format": "multi_table", "format.entrants": 5},
}


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.parametrize("kinds", LINEUPS)
def test_kinds_play_together_as_plain_bots_do(play, tmp_path, kinds, name):
    folder = write(tmp_path / "bots/strategy.py", STRATEGY).parent
    python = write(folder / "python.py", PYTHON)
    command = [sys.executable, "-S", write(folder / "program.py", PROGRAM).name]
    entries = {kind: f"{python}:{kind}" for kind in ("Batched", "Waiting")}
    entries["compiled"] = str(c_bot(folder / "bot.c", C))
    entries["program"] = {"command": command, "protocol": "json", "folder": str(folder)}
    entries["program"]["files"] = ["strategy.py"]
    plain = dict.fromkeys(entries, f"{python}:Plain") | {"program": f"{python}:AsProgram"}

    def run(entries):
        bots = {f"bot{n}": entries.get(kind, kind) for n, kind in enumerate(kinds.split())}
        return play(bots=bots, seats=3, **ALIKE | RUNS[name])

    mixed, expected = run(entries), run(plain)
    assert mixed.incidents.is_empty()
    assert mixed.digest == expected.digest
    for table in ["standings"] if "format.events" in RUNS[name] else ["standings", "leaks"]:
        rates = [getattr(each, table)["bot", "hands", "rate"] for each in (mixed, expected)]
        assert rates[0].equals(rates[1])
