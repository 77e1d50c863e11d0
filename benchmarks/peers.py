"""Measure hands per CPU second for the C floor and for other poker engines.

The workloads are defined in docs/performance.md. Only ratios within one run mean anything.
"""

import argparse
import importlib.util
import json
import math
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SMALL_BLIND, BIG_BLIND, STACK = 1, 2, 200
LIMIT_BETS = 4  # A bet and three raises. The big blind counts as the bet.
SEED = 1


@dataclass(frozen=True)
class Workload:
    """A table and its bots, which every engine plays alike."""

    seats: int
    limit: bool
    random_bots: bool  # Otherwise everyone checks or calls.


@dataclass(frozen=True)
class Result:
    """How fast one engine played one workload."""

    hands_per_cpu_second: float
    decisions_per_hand: float


class NotInstalledError(Exception):
    """A peer cannot run; the message says how to get it."""


WORKLOADS = {
    "W1": Workload(seats=2, limit=False, random_bots=True),
    "W2": Workload(seats=6, limit=False, random_bots=False),
    "W3": Workload(seats=2, limit=True, random_bots=True),
}


def require(module: str, package: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise NotInstalledError(f"pip install {package}")


def timed(play: Callable[[int], object], seconds: float, batch: int) -> tuple[int, float]:
    """Call play(hand number) for `seconds` of CPU time; return (hands, time used)."""
    hands, start = 0, time.thread_time()
    while True:
        for number in range(hands, hands + batch):
            play(number)
        hands += batch
        used = time.thread_time() - start
        if used >= seconds:
            return hands, used


def run_floor(name: str, seconds: float) -> Result:
    if shutil.which("cc") is None:
        raise NotInstalledError("install a C compiler as cc")
    source = Path(__file__).resolve().with_name("floor.c")
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory, "floor")
        subprocess.run(["cc", "-O3", "-o", program, source], check=True, cwd=directory)
        output = subprocess.check_output([program, name, str(seconds), str(SEED)])
    run = json.loads(output)
    return Result(run["hands"] / run["cpu_seconds"], run["decisions"] / run["hands"])


def openspiel_game(workload: Workload) -> Any:
    import pyspiel

    seats = workload.seats
    blinds = [BIG_BLIND, SMALL_BLIND] if seats == 2 else [SMALL_BLIND, BIG_BLIND]
    parameters = {
        "betting": "limit" if workload.limit else "nolimit",
        "bettingAbstraction": "fcpa",
        "numPlayers": seats,
        "blind": " ".join(map(str, blinds + [0] * (seats - 2))),
        "firstPlayer": "2 1 1 1" if seats == 2 else "3 1 1 1",
        "numRounds": 4,
        "numSuits": 4,
        "numRanks": 13,
        "numHoleCards": 2,
        "numBoardCards": "0 3 1 1",
    }
    if workload.limit:
        parameters["raiseSize"] = " ".join(str(BIG_BLIND * n) for n in (1, 1, 2, 2))
        parameters["maxRaises"] = " ".join(map(str, [LIMIT_BETS - 1] + [LIMIT_BETS] * 3))
    else:
        parameters["stack"] = " ".join([str(STACK)] * seats)
    return pyspiel.load_game("universal_poker", parameters)


def run_openspiel(name: str, seconds: float) -> Result:
    """The game and the bots are C++; Python only starts each hand."""
    require("pyspiel", "open_spiel")
    import pyspiel

    workload = WORKLOADS[name]
    game, seats = openspiel_game(workload), workload.seats
    if workload.random_bots:
        bots = [pyspiel.make_uniform_random_bot(s, SEED + s) for s in range(seats)]
    else:
        call = {"actions": "1"}  # Action 1 is a check or a call.
        bots = [pyspiel.load_bot("fixed_action_preference", game, s, call) for s in range(seats)]

    def play(number: int) -> pyspiel.State:
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, number)
        return state

    hands, used = timed(play, seconds, batch=200)
    # Reading the history from Python is slow, so decisions are counted on untimed hands.
    sample = min(hands, 10_000)
    decisions = sum(step.player >= 0 for n in range(sample) for step in play(n).full_history())
    return Result(hands / used, decisions / sample)


def run_pokerkit(name: str, seconds: float) -> Result:
    """Everything but the betting decisions is left to PokerKit's automations."""
    require("pokerkit", "pokerkit")
    import pokerkit

    workload = WORKLOADS[name]
    common = (tuple(pokerkit.Automation), True, 0, (SMALL_BLIND, BIG_BLIND), BIG_BLIND)
    game = (
        pokerkit.FixedLimitTexasHoldem(*common, 2 * BIG_BLIND)
        if workload.limit
        else pokerkit.NoLimitTexasHoldem(*common)
    )
    random.seed(SEED)  # PokerKit shuffles with the global generator.
    decisions = 0

    def raises(state: pokerkit.State, owed: int) -> list[int]:
        """The distinct totals that the player to act may bet or raise to."""
        most = state.max_completion_betting_or_raising_to_amount
        if most is None:
            return []
        high = max(state.bets)
        if workload.limit:
            # PokerKit's own cap does not count the big blind as a bet.
            capped = state.street_index == 0 and high >= LIMIT_BETS * BIG_BLIND
            return [] if capped else [most]
        pot_size = high + state.total_pot_amount + owed
        return [pot_size, most] if pot_size < most else [most]

    def act_randomly(state: pokerkit.State) -> None:
        owed = state.checking_or_calling_amount or 0
        amounts = raises(state, owed)
        pick = random.randrange(-2 if owed else -1, len(amounts))
        if pick == -2:
            state.fold()
        elif pick == -1:
            state.check_or_call()
        else:
            state.complete_bet_or_raise_to(amounts[pick])

    act = act_randomly if workload.random_bots else pokerkit.State.check_or_call

    def play(_number: int) -> None:
        nonlocal decisions
        state = game(STACK, workload.seats)
        while state.status:
            act(state)
            decisions += 1

    hands, used = timed(play, seconds, batch=5)
    return Result(hands / used, decisions / hands)


PEERS: dict[str, Callable[[str, float], Result]] = {
    "floor": run_floor,
    "openspiel": run_openspiel,
    "pokerkit": run_pokerkit,
}


def duration(text: str) -> float:
    seconds = float(text)
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--workload", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--seconds", type=duration, default=1.0, help="CPU time for each row")
    parser.add_argument("--json", action="store_true", help="print JSON lines, not a table")
    args = parser.parse_args()

    if not args.json:
        print(f"{'peer':<10} {'workload':<8} {'hands/CPU s':>12} {'decisions/hand':>15}")
    for peer in args.peer:
        for name in args.workload:
            try:
                result = PEERS[peer](name, args.seconds)
            except NotInstalledError as advice:
                skipped = {"peer": peer, "skipped": str(advice)}
                print(json.dumps(skipped) if args.json else f"{peer:<10} skipped: {advice}")
                break
            rate, decisions = result.hands_per_cpu_second, result.decisions_per_hand
            if args.json:
                row = {
                    "peer": peer,
                    "workload": name,
                    "hands_per_cpu_second": round(rate, 1),
                    "decisions_per_hand": round(decisions, 3),
                }
                print(json.dumps(row))
            else:
                print(f"{peer:<10} {name:<8} {rate:>12,.0f} {decisions:>15.2f}")
            sys.stdout.flush()


if __name__ == "__main__":
    main()
