"""What a decision costs in another process, in bare round trips to such a process.

Every time is CPU time on one core, with both processes counted.
"""

import os
import socket
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from common import ONE_CORE, ROUNDS, keep_to_one_core, run_tournament

# The seconds that all the processes take in a run of so many hands, and its decisions.
Spent = Callable[[int], tuple[float, float]]

TRIPS = 40_000
FORKS = 200
HERE = Path(__file__).resolve().parent
ISOLATED = ["limit=no_limit", f"bots=[{HERE / 'plain.py'},{HERE / 'plain.py'}]", "isolate=true"]
WORK = {  # With the hands to play.
    "isolated, match_length=32": (ISOLATED, 10_000),
    "isolated, match_length=1000": ([*ISOLATED, "match_length=1000"], 100_000),
}


def _round_trip(ours: tuple[int, int], theirs: tuple[int, int]) -> float:
    """The seconds to send a byte to a fork and get it back. Each pair is a reader and a writer."""
    read, write = os.read, os.write
    if not (child := os.fork()):
        reader, writer = theirs
        for _ in range(TRIPS):
            write(writer, read(reader, 1))
        os._exit(0)
    reader, writer = ours
    began = time.process_time()
    for _ in range(TRIPS):
        write(writer, b".")
        read(reader, 1)
    seconds = time.process_time() - began
    usage = os.wait4(child, 0)[2]
    return (seconds + usage.ru_utime + usage.ru_stime) / TRIPS


def pipe_round_trip() -> float:
    """In seconds, through a pipe each way."""
    there, back = os.pipe(), os.pipe()
    try:
        return _round_trip((back[0], there[1]), (there[0], back[1]))
    finally:
        for file in (*there, *back):
            os.close(file)


def tcp_round_trip() -> float:
    """In seconds, on loopback."""
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as theirs,
        server.accept()[0] as ours,
    ):
        for end in ours, theirs:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return _round_trip((ours.fileno(), ours.fileno()), (theirs.fileno(), theirs.fileno()))


def bare_fork() -> float:
    """The seconds to fork this small interpreter, and for the fork to end at once."""
    began, forks = time.process_time(), 0.0
    for _ in range(FORKS):
        if not (child := os.fork()):
            os._exit(0)
        forks += sum(os.wait4(child, 0)[2][:2])
    return (time.process_time() - began + forks) / FORKS


def print_heading() -> None:
    print(f"{'a decision':<30}{'µs':>8}{'round trip':>12}{'times':>8}")


def print_cost(
    name: str, spent: Spent, hands: tuple[int, int], round_trip: Callable[[], float]
) -> None:
    """What each decision adds to a run. It is played at two lengths, so that its start cancels."""

    def decision_seconds() -> float:
        (first, first_decisions), (second, second_decisions) = map(spent, hands)
        return (first - second) / (first_decisions - second_decisions)

    pairs = [(decision_seconds(), round_trip()) for _ in range(ROUNDS)]
    ours, bare = (1e6 * median(each) for each in zip(*pairs, strict=True))
    print(f"{name:<30}{ours:>8.1f}{bare:>12.1f}{ours / bare:>8.1f}", flush=True)


def _spent(words: list[str], hands: int) -> tuple[float, float]:
    reading = run_tournament(*ONE_CORE, *words, f"hands={hands}")
    return reading.cpu_seconds, reading.decisions_per_hand * reading.hands


def main() -> None:
    keep_to_one_core()
    print_heading()
    for name, (words, hands) in WORK.items():
        print_cost(name, partial(_spent, words), (hands, hands // 10), pipe_round_trip)
    print(f"A bare fork takes {1e6 * bare_fork():.0f} µs.")


if __name__ == "__main__":
    main()
