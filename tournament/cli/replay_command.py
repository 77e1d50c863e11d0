"""tournament replay"""

import json
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from tournament.errors import InputError
from tournament.phh.actions import Illegal
from tournament.phh.files import Fields, find_files, read_hands
from tournament.phh.record import read_record
from tournament.phh.replay import replay

Report = dict[str, Any]


def _number(amount: Decimal | None) -> float | None:
    if amount is None:
        return None
    return int(amount) if amount == int(amount) else float(amount)


def _differs(written: list[Decimal | None], replayed: list[Decimal | None]) -> bool:
    if len(written) != len(replayed):
        return True
    return any(ours not in (None, theirs) for theirs, ours in zip(written, replayed, strict=True))


def _replay_hand(fields: Fields | InputError) -> Report:
    if isinstance(fields, InputError):
        return {"ok": False, "error": str(fields)}
    try:
        record = read_record(fields)
    except InputError as error:
        return {"ok": False, "error": str(error)}
    try:
        ending = replay(record)
    except Illegal as illegal:
        line = record.lines[illegal.index].strip()
        return {"ok": False, "error": f"{line!r:.80}: {illegal}", "action_index": illegal.index}
    report: Report = {"ok": True, "finishing_stacks": [_number(stack) for stack in ending.stacks]}
    if None in ending.stacks:
        report["winnings"] = [_number(amount) for amount in ending.winnings]
    if not ending.finished:
        report["unfinished"] = True
    elif record.finishing_stacks is not None and _differs(record.finishing_stacks, ending.stacks):
        report["differs_from_record"] = True
    return report


def _reports(given: Path) -> Iterator[Report]:
    try:
        paths = list(find_files(given))
    except InputError as error:
        paths = []
        yield {"file": str(given), "ok": False, "error": str(error)}
    for path in paths:
        try:
            for name, fields in read_hands(path):
                yield {"file": str(path)} | ({"hand": name} if name else {}) | _replay_hand(fields)
        except InputError as error:
            yield {"file": str(path), "ok": False, "error": str(error)}


def _in_words(report: Report) -> str:
    place = report["file"] + (f" [{report['hand']}]" if "hand" in report else "")
    if "action_index" in report:
        return f"{place}: action {report['action_index']} is illegal, {report['error']}"
    if not report["ok"]:
        return f"error: {place}: {report['error']}"
    stacks = " ".join("?" if stack is None else str(stack) for stack in report["finishing_stacks"])
    if "winnings" in report:
        stacks += ", winnings " + " ".join(f"{won:+}" if won else "0" for won in report["winnings"])
    if "unfinished" in report:
        return f"{place}: stops before the end, with stacks {stacks}"
    differs = " (not those that the file gives)" if "differs_from_record" in report else ""
    return f"{place}: finishing stacks {stacks}{differs}"


def main(options: Namespace) -> int:
    counts: Counter[str] = Counter()
    for given in options.paths:
        for report in _reports(Path(given).expanduser()):
            kind = "legal" if report["ok"] else "illegal" if "action_index" in report else "broken"
            counts[kind] += 1
            if options.json:
                print(json.dumps(report))
            if kind == "broken":
                print(_in_words(report), file=sys.stderr)
            elif not options.json:
                print(_in_words(report))
    if counts.total() > 1 and not options.json:
        print(", ".join(f"{count:,} {kind}" for kind, count in counts.items()))
    return 2 if counts["broken"] else 1 if counts["illegal"] else 0
