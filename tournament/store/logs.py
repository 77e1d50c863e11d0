"""What bots printed: a log for each, and beside it an index of the hand and seat of each piece."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from tournament.bots.output import Place, Printed


def _index_of(log: Path) -> Path:
    return log.with_name(f".{log.stem}.index")


def remove_log(log: Path) -> None:
    _index_of(log).unlink(missing_ok=True)
    log.unlink(missing_ok=True)


def add_to_log(log: Path, printed: Printed, most: int) -> None:
    """The log keeps its first `most` bytes."""
    log.parent.mkdir(exist_ok=True)
    with log.open("ab") as file, _index_of(log).open("a") as index:
        for (hand, seat), pieces in groupby(printed.pieces, key=lambda piece: piece[0]):
            start = file.tell()
            if size := file.write(b"".join(text for _, text in pieces)[: max(most - start, 0)]):
                index.write(f"{start} {size} {hand} {seat}\n")


def log_pieces(log: Path) -> Iterator[tuple[Place, bytes]]:
    """The pieces that the log's index lists. A kill may have cut its last line short."""
    if not (log.exists() and _index_of(log).exists()):
        return
    with log.open("rb") as file, _index_of(log).open() as index:
        for line in index:
            if line.endswith("\n") and len(numbers := line.split()) == 4:
                start, size, hand, seat = map(int, numbers)
                file.seek(start)
                yield (hand, seat), file.read(size)
