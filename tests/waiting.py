"""Bots that wait, for several test files. Each can be written as a plain bot too."""

import re
from collections import Counter

from support import write

# It has a memory, uses its generator, and notes each answer in a log before it gives it.
SOURCE = """
import asyncio, os, threading, time
from tournament import Action, Bot, Unavailable

LOG, FLAG = {log!r}, {flag!r}

class Mine(Bot):
    asked = 0

    def __init__(self):
        self.seen, self.lock = [], threading.Lock()

    async def act(self, obs):
        Mine.asked += 1
        self.seen.append(obs.pot)
        roll = self.rng.random() + sum(self.seen) % 3 / 10
{body}
        with open(LOG, "a") as log:
            print(obs.seat, obs.hole, obs.board, len(obs.history), obs.stacks, roll, file=log)
        if roll > 0.8 and obs.can_raise:
            return Action.raise_to(obs.min_raise_to)
        return Action.fold() if roll < 0.2 else Action.call()
{members}
"""
PAUSE = "await asyncio.sleep(len(self.seen) % 3 / 1000)"
# The same matches and cards, whether the bot waits or not.
ALIKE = {"duplicate": True, "match_length": 4, "max_block": 2}


def waiting_bot(folder, body=PAUSE, members="", is_async=True):
    lines = [f"        {line}" for line in body.splitlines()]
    members = "\n".join(f"    {line}" for line in members.splitlines())
    paths = {name: str(folder / f"{name}.txt") for name in ("log", "flag")}
    source = SOURCE.format(**paths, body="\n".join(lines), members=members)
    if not is_async:
        source = re.sub(r"await asyncio.sleep\(.*\)", "pass", source).replace("async def", "def")
    return str(write(folder / "bot" / "mine.py", source))


def answers(folder):
    """How often the bot answered each question."""
    log = folder / "log.txt"
    return Counter(log.read_text().splitlines() if log.exists() else [])
