"""The answers at tables that are not finished, as a run's folder keeps them."""

import json
from collections import Counter
from dataclasses import asdict

from tournament.records.incidents import Incident
from tournament.store.pending import Pending
from tournament.worker.job import Job
from tournament.worker.parts import Part
from tournament.worker.waiting.turns import Answers, TableKey


class SavedAnswers:
    """Each table's answers, a piece for each report, until its finished part takes their place."""

    def __init__(self, pending: Pending, job: Job) -> None:
        self._pending, self._matchups = pending, job.pairing.matchups
        self._settled_rows = job.settled_rows
        self._pieces: Counter[TableKey] = Counter()

    def _place(self, key: TableKey) -> tuple[int, str]:
        """The name has the line-up, which a disqualification may change, and not the length."""
        request, seatings = key
        return request[0] * self._matchups + request[1], f"table {request[3:]} {seatings.start} "

    def _items(self, key: TableKey) -> dict[str, bytes]:
        row, prefix = self._place(key)
        items = sorted(self._pending.items(row, prefix).items())
        return {name.removeprefix(prefix): content for name, content in items}

    def part(self, key: TableKey) -> Part | None:
        content = self._items(key).get("part")
        part = None if content is None else Part.from_bytes(content)
        return part if part and (part.request, part.seatings) == key else None

    def answers(self, key: TableKey) -> Answers:
        answers = Answers()
        for name, content in self._items(key).items():
            kind, _, which = name.partition(" ")
            if kind == "memory":
                answers.memories[which] = content
            elif kind == "calls":
                piece, self._pieces[key] = json.loads(content), int(which) + 1
                answers.crashes += [Incident(**crash) for crash in piece["crashes"]]
                if piece["calls"] and piece["first"] <= len(answers.calls):  # Else one is lost.
                    answers.calls[piece["first"] :] = piece["calls"]
        return answers

    def add(self, key: TableKey, new: Answers) -> None:
        """The table's `answers` must have been read first."""
        row, prefix = self._place(key)
        piece = {"first": new.first, "calls": new.calls, "crashes": list(map(asdict, new.crashes))}
        self._pending.put(row, f"{prefix}calls {self._pieces[key]:012}", json.dumps(piece).encode())
        self._pieces[key] += 1
        for name, memory in new.memories.items():
            self._pending.put(row, f"{prefix}memory {name}", memory)

    def finish(self, part: Part) -> None:
        row, prefix = self._place((part.request, part.seatings))
        if row < self._settled_rows:
            self._pending.discard(row, prefix)
        self._pending.put(row, f"{prefix}part", part.to_bytes())
        del self._pieces[part.request, part.seatings]
