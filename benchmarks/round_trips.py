"""What a decision costs in another process, in bare round trips to such a process.

Every time is CPU time on one core, with both processes counted.
"""

import os
import socket
import time

TRIPS = 40_000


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
