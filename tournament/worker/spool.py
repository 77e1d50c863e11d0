"""Recorded hands that wait on disk, since one block may have more than memory should hold."""

import pickle
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from engine_ext.bindings.values import PackedHands
from tournament.errors import RunError

PIECE_BYTES = 4 << 20  # Of packed hands. Making their frame takes about ten times that.
_PLAIN_PIECES = 16  # Most tasks have no more, and compressing would slow them.


@dataclass(frozen=True)
class Piece:
    """Some of a task's hands, on their way from one process to another."""

    content: bytes


class Spool:
    """The pieces of one task, in a temporary file that has no name."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._sizes: list[int] = []

    def __del__(self) -> None:
        with suppress(OSError):  # A full disk has been reported already.
            self._file.close()

    def add_hands(self, hands: PackedHands) -> None:
        level = 0 if len(self._sizes) < _PLAIN_PIECES else 1
        self.add(Piece(zlib.compress(pickle.dumps(hands, pickle.HIGHEST_PROTOCOL), level)))

    def add(self, piece: Piece) -> None:
        try:
            self._file.write(piece.content)
            self._file.flush()
        except OSError as error:
            raise RunError(
                f"cannot hold recorded hands in {tempfile.gettempdir()}: {error.strerror}. "
                "Make room there, or set TMPDIR."
            ) from None
        self._sizes.append(len(piece.content))

    def pieces(self) -> Iterator[Piece]:
        self._file.seek(0)
        for size in self._sizes:
            yield Piece(self._file.read(size))

    def hands(self) -> Iterator[PackedHands]:
        for piece in self.pieces():
            yield pickle.loads(zlib.decompress(piece.content))
