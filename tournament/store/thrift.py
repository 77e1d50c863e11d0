"""Thrift's compact encoding, in which a Parquet file describes itself.

Only lists, structs and integers are decoded. Any other value is kept as its bytes.
"""

from typing import Any

Struct = dict[int, tuple[int, Any]]  # Each field's type and value, by its number.

_INTEGERS, _BINARY, _LIST, _STRUCT = (4, 5, 6), 8, 9, 12
_LENGTHS = {1: 0, 2: 0, 3: 1, 7: 8}  # True and false are types; then a byte, and a float.
_LONG_LIST = 15


def _read_varint(content: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while (byte := content[at]) > 127:
        number, shift, at = number | (byte & 127) << shift, shift + 7, at + 1
    return number | byte << shift, at + 1


def _read(content: bytes, at: int, kind: int) -> tuple[Any, int]:
    if kind in _INTEGERS:
        number, at = _read_varint(content, at)
        return (number >> 1) ^ -(number & 1), at
    if kind == _STRUCT:
        return read_struct(content, at)
    if kind == _LIST:
        (length, inner), at = divmod(content[at], 16), at + 1
        if length == _LONG_LIST:
            length, at = _read_varint(content, at)
        items = []
        for _ in range(length):
            item, at = _read(content, at, inner)
            items.append(item)
        return (inner, items), at
    length, at = _read_varint(content, at) if kind == _BINARY else (_LENGTHS[kind], at)
    return content[at : at + length], at + length


def read_struct(content: bytes, at: int) -> tuple[Struct, int]:
    """The struct that starts there, and where it ends. A list is its items' type and its items."""
    fields: Struct = {}
    number = 0
    while head := content[at]:
        if head > 15:
            number, at = number + (head >> 4), at + 1
        else:
            number, at = _read(content, at + 1, _INTEGERS[0])
        value, at = _read(content, at, head & 15)
        fields[number] = head & 15, value
    return fields, at + 1


def _write_varint(out: bytearray, number: int) -> None:
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    out.append(number)


def _write(out: bytearray, kind: int, value: Any) -> None:
    if kind in _INTEGERS:
        _write_varint(out, (value << 1) ^ (value >> 63))
    elif kind == _STRUCT:
        write_struct(out, value)
    elif kind == _LIST:
        inner, items = value
        out.append(min(len(items), _LONG_LIST) << 4 | inner)
        if len(items) >= _LONG_LIST:
            _write_varint(out, len(items))
        for item in items:
            _write(out, inner, item)
    else:
        if kind == _BINARY:
            _write_varint(out, len(value))
        out += value


def write_struct(out: bytearray, fields: Struct) -> None:
    last = 0
    for number, (kind, value) in fields.items():
        if 0 < number - last <= 15:
            out.append((number - last) << 4 | kind)
        else:
            out.append(kind)
            _write(out, _INTEGERS[0], number)
        _write(out, kind, value)
        last = number
    out.append(0)
