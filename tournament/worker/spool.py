"""Recorded hands on their way to the run's folder. What memory should not hold waits on disk."""

import os
import struct
import tempfile
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import ClassVar, NamedTuple, Self
from weakref import WeakSet

import numpy as np

from engine_ext.bindings.values import HAND_LAYOUT, PackedHands
from tournament.errors import RunError

PIECE_BYTES = 4 << 20  # Of packed hands. Making their frame takes about ten times that.
MEMORY_BYTES = 32 << 20  # For all the spools of a process together.
SCRATCH_BYTES = 64 << 20  # The least that a temporary file takes, before another is begun.
_PLAIN_BYTES = 64 << 20  # Most tasks have no more, and compressing would slow them.
_HAND_BYTES = np.dtype(HAND_LAYOUT).itemsize
_HEAD = struct.Struct("<B3Q")  # A group's form, hands and packed bytes, and its content's length.
_LENGTHS = struct.Struct(f"<{len(PackedHands._fields)}Q")


class Form(IntEnum):
    """How a group's hands are stored."""

    PACKED = 0
    COMPRESSED = 1  # Packed, and then compressed.
    PARQUET = 2


class HandGroup(NamedTuple):
    """Hands that are encoded or decoded together."""

    form: Form
    hands: int
    packed_bytes: int  # Their frame takes about as many.
    content: bytes

    def packed(self) -> PackedHands:
        """The hands of a group that is not Parquet."""
        content = zlib.decompress(self.content) if self.form == Form.COMPRESSED else self.content
        ends = accumulate(_LENGTHS.unpack_from(content), initial=_LENGTHS.size)
        view = memoryview(content)
        return PackedHands(*(bytearray(view[start:stop]) for start, stop in pairwise(ends)))


@dataclass(frozen=True)
class Piece:
    """Some whole groups as plain bytes, to send to another process or to save."""

    content: bytes


class _Scratch:
    """A temporary file with no name, which many spools share. It goes with the last of them."""

    _open: ClassVar["WeakSet[_Scratch]"] = WeakSet()

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self.size = 0
        # Files grow with what waits, so that they stay few.
        self._most = max(SCRATCH_BYTES, sum(other.size for other in self._open) // 4)
        self._open.add(self)

    def __del__(self) -> None:
        with suppress(OSError, AttributeError):  # A full disk has been reported already.
            self.file.close()

    @classmethod
    def with_room(cls) -> "_Scratch":
        return next((each for each in cls._open if each.size < each._most), None) or cls()


class _OnDisk:
    """Bytes in a shared temporary file."""

    _writing = threading.Lock()

    def __init__(self, content: bytes) -> None:
        try:
            with self._writing:
                self._scratch = scratch = _Scratch.with_room()
                self._start, self._size = scratch.size, len(content)
                scratch.file.seek(self._start)
                scratch.file.write(content)
                scratch.file.flush()
                scratch.size += len(content)
        except OSError as error:
            raise RunError(
                f"cannot hold recorded hands in {tempfile.gettempdir()}: {error.strerror}. "
                "Make room there, or set TMPDIR."
            ) from None

    @property
    def content(self) -> bytes:
        return os.pread(self._scratch.file.fileno(), self._size, self._start)


class _InMemory:
    """Bytes that count towards the process's MEMORY_BYTES for as long as they are held."""

    total: ClassVar[int] = 0

    def __init__(self, content: bytes) -> None:
        self.content = content
        _InMemory.total += len(content)

    def __del__(self) -> None:
        type(self).total -= len(self.content)


class Spool:
    """The recorded hands of one task, in order. `size` is how many bytes they take."""

    def __init__(self, pieces: Iterable[Piece] = ()) -> None:
        self._held: list[_InMemory | _OnDisk] = []
        self.size = 0
        for piece in pieces:
            self.add(piece)

    def __reduce__(self) -> tuple[type[Self], tuple[list[Piece]]]:
        return type(self), (list(self.pieces()),)

    def add(self, piece: Piece) -> None:
        fits = _InMemory.total + len(piece.content) <= MEMORY_BYTES
        self._held.append((_InMemory if fits else _OnDisk)(piece.content))
        self.size += len(piece.content)

    def add_group(self, group: HandGroup) -> None:
        head = _HEAD.pack(group.form, group.hands, group.packed_bytes, len(group.content))
        self.add(Piece(head + group.content))

    def add_packed(self, packed: PackedHands) -> None:
        if not packed.hands:
            return
        hands, content = len(packed.hands) // _HAND_BYTES, _LENGTHS.pack(*map(len, packed))
        content = b"".join([content, *packed])
        group = HandGroup(Form.PACKED, hands, len(content), content)
        if self.size > _PLAIN_BYTES:
            group = group._replace(form=Form.COMPRESSED, content=zlib.compress(content, 1))
        self.add_group(group)

    def extend(self, other: "Spool") -> None:
        self._held += other._held
        self.size += other.size

    def groups(self) -> Iterator[HandGroup]:
        for held in self._held:
            content, end = held.content, 0
            while end < len(content):
                form, hands, packed_bytes, length = _HEAD.unpack_from(content, end)
                end += _HEAD.size + length
                yield HandGroup(Form(form), hands, packed_bytes, content[end - length : end])

    def pieces(self) -> Iterator[Piece]:
        """All of it, in pieces that have no more than PIECE_BYTES unless one group does."""
        contents: list[bytes] = []
        for held in self._held:
            content = held.content
            if contents and sum(map(len, contents)) + len(content) > PIECE_BYTES:
                yield Piece(b"".join(contents))
                contents = []
            contents.append(content)
        if contents:
            yield Piece(b"".join(contents))
