"""What one entrant may be given of a run: nothing that they could not see at the table."""

import shutil
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from engine_ext.bindings.values import PRIVATE_KINDS
from tournament.bots.programs.messages import line_of
from tournament.report.spreadsheet import csv_of
from tournament.store.files import read_frame
from tournament.store.folder import file_names
from tournament.store.hands import hand_files
from tournament.store.results import Run

_PUBLIC_COLUMNS = ("hand", "game", "event", "level", "button", "bots", "stacks", "payouts", "pot")


def _cards(text: str) -> list[str]:
    return [text[index : index + 2] for index in range(0, len(text), 2)]


def as_seen(hand: Mapping[str, Any], seat: int) -> dict[str, Any]:
    history = []
    for event in hand["events"]:
        is_hidden = event["kind"] in PRIVATE_KINDS and event["seat"] != seat
        if not (is_hidden and event["kind"] == "deal_down"):
            history.append(event | {"cards": _cards("" if is_hidden else event["cards"])})
    own = {"seat": seat, "hole": _cards(hand["hole"][seat]), "board": _cards(hand["board"])}
    public = {name: hand[name] for name in _PUBLIC_COLUMNS if hand.get(name) is not None}
    return public | own | {"history": history}


def write_handouts(run: Run, out: Path, bots: list[str]) -> Counter[str]:
    """A folder for each. Gives how many hands each got."""
    names, counts = file_names(run.manifest["bots"]), Counter[str]()
    for bot in bots:
        (folder := out / names[bot]).mkdir(parents=True)
        (folder / "hands.jsonl").touch()
        (folder / "incidents.csv").write_bytes(csv_of(run.incidents.filter(pl.col("bot") == bot)))
        if (log := run.path / "logs" / f"{names[bot]}.log").exists():
            shutil.copyfile(log, folder / "log.txt")
    for path in hand_files(run.path):
        hands = read_frame(path).sort("hand")
        for bot in bots:
            with (out / names[bot] / "hands.jsonl").open("ab") as file:
                for hand in hands.filter(pl.col("bots").list.contains(bot)).iter_rows(named=True):
                    seats = [seat for seat, name in enumerate(hand["bots"]) if name == bot]
                    file.writelines(line_of(as_seen(hand, seat)) for seat in seats)
                    counts[bot] += len(seats)
    return counts
