"""Programs for the tests to enter."""

import sys
from pathlib import Path

from support import write

JSON_BOT = """
import json, os, subprocess, sys, time
for line in sys.stdin:
    m = json.loads(line)
    reply = {"action": "call" if m.get("decision") == "bet" else "default"}
    if m["type"] == "start":
        reply = {"ready": True, "wants": m["settings"].get("wants", [])}
    BODY
    if m["type"] != "result":
        print(json.dumps(reply), flush=True)
"""
ACPC_BOT = r"""
import re, socket, sys
link = socket.create_connection((sys.argv[-2], int(sys.argv[-1])))
link.sendall(b"VERSION:2.0.0\n")
game = dict(line.strip().split(" = ") for line in open("tournament.game") if "=" in line)
players, first = int(game["numPlayers"]), [int(n) - 1 for n in game["firstPlayer"].split()]

def actor(betting):
    # By the protocol's own rules: who is still in, and who has called since the last raise.
    folded, all_in, high = set(), set(), 0
    for round, actions in enumerate(betting.split("/")):
        seat, called = first[round] - 1, set()
        for action in [*re.findall("[fcr][0-9]*", actions), None]:
            able = [(seat + step) % players for step in range(1, players + 1)]
            able = [each for each in able if each not in folded | all_in]
            seat = able[0] if able else None
            if action == "f":
                folded.add(seat)
            elif action:
                if action != "c":
                    called, high = set(), int(action[1:] or 0)
                called.add(seat)
                if str(high) == game.get("stack", "x").split()[0]:
                    all_in.add(seat)
    return seat if len(folded) < players - 1 and set(able) - called else None

for line in link.makefile(newline=""):
    assert line.endswith("\r\n")
    state = line.strip()
    print(state, flush=True)
    _, position, number, betting, cards = state.split(":")
    if actor(betting) == int(position):
        link.sendall(f"# thinking\r\n{state}:REPLY\r\n".encode())
"""


def json_text(body="pass"):
    return JSON_BOT.replace("BODY", body.replace("\n", "\n    "))


def program(tmp_path, text, protocol, **more):
    write(tmp_path / "program/main.py", text)
    command = [sys.executable, "-S", "main.py"]
    return {"command": command, "protocol": protocol, "folder": str(tmp_path / "program")} | more


def json_bot(tmp_path, body="pass", **more):
    return program(tmp_path, json_text(body), "json", **more)


def acpc_bot(tmp_path, reply="c"):
    return program(tmp_path, ACPC_BOT.replace("REPLY", reply), "acpc")


def log_of(run, bot="p"):
    return (run.path / f"logs/{bot}.log").read_text().splitlines()


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
