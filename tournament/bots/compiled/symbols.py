"""The symbols that a Linux library defines, and keeping them its own."""

import struct
import sys
from collections.abc import Iterator
from functools import cache

_MAGIC = b"\x7fELF"
_HEADER = struct.Struct("<40xQ10xHH")  # Where the sections are listed, their size and number.
_SECTION = struct.Struct("<4xI16xQQI")  # Its type, offset and size, and the section of its names.
_SYMBOL = struct.Struct("<IBBH16x")  # Its name, binding and type, visibility and section.
_DYNAMIC_SYMBOLS = 11
_WEAK, _UNIQUE, _PROTECTED = 2, 10, 3
# Memory passes between libraries, so all must have the one allocator. _Zn is C++'s new.
_ALLOCATORS = b"malloc", b"calloc", b"realloc", b"free", b"posix_memalign", b"aligned_alloc"
_OPERATORS = b"_Zn", b"_Zd"


def _machine(content: bytes | bytearray) -> bytes:
    """The size and order of its words, and its kind of processor."""
    return bytes(content[4:6] + content[18:20])


@cache
def _our_machine() -> bytes:
    with open(sys.executable, "rb") as file:
        return _machine(file.read(20))


def _defined(content: bytearray) -> Iterator[tuple[int, bytes]]:
    """The offset and the name of each."""
    start, size, count = _HEADER.unpack_from(content)
    sections = [_SECTION.unpack_from(content, start + index * size) for index in range(count)]
    for kind, first, length, names in sections:
        for offset in (
            range(first, first + length, _SYMBOL.size) if kind == _DYNAMIC_SYMBOLS else ()
        ):
            name, _, _, section = _SYMBOL.unpack_from(content, offset)
            if section:
                name += sections[names][1]
                yield offset, bytes(content[name : content.index(0, name)])


def keep_symbols_private(content: bytearray) -> list[str]:
    """Change the library so that it uses only its own copy of each, and give their names.

    Otherwise a function named `step` would be the C library's, and all the libraries in a process
    would share a C++ inline function's statics. Raises ValueError, saying what the file is.
    """
    if sys.platform != "linux":
        return []
    if not content.startswith(_MAGIC):
        raise ValueError(f"is no Linux library: it begins with {bytes(content[:20])!r}")
    if _machine(content) != _our_machine():
        raise ValueError("was built for another kind of processor")
    try:
        symbols = list(_defined(content))
    except (struct.error, IndexError, ValueError, OverflowError):
        raise ValueError("is damaged, or was cut short") from None
    for offset, name in symbols:
        if name not in _ALLOCATORS and not name.startswith(_OPERATORS):
            if content[offset + 4] >> 4 == _UNIQUE:
                content[offset + 4] = _WEAK << 4 | content[offset + 4] & 15
            if not content[offset + 5] & 3:
                content[offset + 5] |= _PROTECTED
    return [name.decode(errors="replace") for _, name in symbols]
