"""Joining Parquet files without decoding them, which Polars cannot do.

A file is its row groups' pages, and then a footer that says where each lies. So the pages are
copied as they are, and only the footer is made anew.
"""

import io
from collections.abc import Sequence

import polars as pl

from tournament.store.hand_schema import to_parquet
from tournament.store.thrift import Struct, read_struct, write_struct

_MAGIC = b"PAR1"
# The numbers of fields, as in the format's parquet.thrift.
_SCHEMA, _ROWS, _ROW_GROUPS, _NOTES = 2, 3, 4, 5  # Of FileMetaData.
_COLUMNS, _GROUP_OFFSETS, _ORDINAL = 1, (5,), 7  # Of RowGroup.
_CHUNK_OFFSETS, _METADATA, _PAGE_INDEXES = (2,), 3, (4, 5, 6, 7)  # Of ColumnChunk.
_METADATA_OFFSETS = (9, 10, 11, 14)  # Of ColumnMetaData.


def _footer_start(file: bytes) -> int:
    return len(file) - 8 - int.from_bytes(file[-8:-4], "little")


def _add(fields: Struct, numbers: Sequence[int], amount: int) -> None:
    for number in numbers:
        if number in fields:
            kind, value = fields[number]
            fields[number] = kind, value + amount


def _items(fields: Struct, number: int) -> list[Struct]:
    items: list[Struct] = fields[number][1][1]
    return items


def _move(group: Struct, distance: int) -> None:
    """Optional fields that would no longer be true are dropped."""
    _add(group, _GROUP_OFFSETS, distance)
    group.pop(_ORDINAL, None)
    for chunk in _items(group, _COLUMNS):
        _add(chunk, _CHUNK_OFFSETS, distance)
        _add(chunk[_METADATA][1], _METADATA_OFFSETS, distance)
        for number in _PAGE_INDEXES:
            chunk.pop(number, None)


def joined_parquet(files: Sequence[bytes]) -> bytes:
    """One file with the rows of all these, which have the same columns."""
    if len(files) == 1:
        return files[0]
    first, *others = footers = [read_struct(file, _footer_start(file))[0] for file in files]
    if any(other.get(key) != first.get(key) for other in others for key in (_SCHEMA, _NOTES)):
        # Nodes with different releases of Polars may lay out the same columns differently.
        return to_parquet(pl.concat(pl.read_parquet(io.BytesIO(file)) for file in files))
    pages = [memoryview(file)[len(_MAGIC) : _footer_start(file)] for file in files]
    distance = 0
    for footer, own in zip(footers, pages, strict=True):
        for group in _items(footer, _ROW_GROUPS):
            _move(group, distance)
        distance += len(own)
    for other in others:
        _add(first, [_ROWS], other[_ROWS][1])
        _items(first, _ROW_GROUPS).extend(_items(other, _ROW_GROUPS))
    ending = bytearray()
    write_struct(ending, first)
    return b"".join([_MAGIC, *pages, ending, len(ending).to_bytes(4, "little"), _MAGIC])
