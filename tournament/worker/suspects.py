"""Which bots may have ended or hung a worker, going by the stacks that it dumped as it died."""

import re

from tournament.bots.faults import dumped_frames
from tournament.bots.spec import BotSpec
from tournament.processes import memory

_THREAD = re.compile(r"^(?=(?:Current thread|Thread) 0x)", re.MULTILINE)


def _owners(stack: str, bots: dict[int, BotSpec]) -> list[int]:
    return [entrant for entrant, bot in bots.items() if dumped_frames(stack, bot.sources)]


def _foreign(stacks: list[str]) -> list[str]:
    """Without the worker's own threads: the memory guard, and the clock, which has no frame."""
    stacks = [stack for stack in stacks if memory.__file__ not in stack]
    for stack in stacks:
        files = re.findall(r'^  File "(.*)", line', stack, re.MULTILINE)
        if files and all(file.endswith("threading.py") for file in files) and "wait" not in stack:
            stacks.remove(stack)
            break
    return stacks


def suspects(dump: str, is_hang: bool, acting: int | None, bots: dict[int, BotSpec]) -> list[int]:
    """The likeliest come first. One alone is proved. `bots` are those that share the process.

    A crash is the doing of the thread that was running. A hang may be that of any thread, since
    one that keeps the interpreter stops all the others.
    """
    stacks = _THREAD.split(dump)[1:]
    actor = [] if acting is None else [acting]
    if not stacks:
        return list(dict.fromkeys([*actor, *bots]))
    *others, main = stacks
    if is_hang:
        involved = [*_foreign(others), main]
    else:
        involved = [stack for stack in stacks if stack.startswith("Current")] or stacks
    found: list[int] = []
    is_open = False
    for stack in involved:
        owners = _owners(stack, bots)
        if stack is main:  # A bot's signal handler can run on its opponent's turn.
            found += actor if acting in owners or not owners else owners
        else:
            found += owners
            is_open |= not owners
    return list(dict.fromkeys([*found, *bots] if is_open else found))
