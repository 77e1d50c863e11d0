"""Plain text in columns."""

import unicodedata
from collections.abc import Sequence


def _width(text: str) -> int:
    marks = sum(map(bool, map(unicodedata.combining, text)))
    return len(text) - marks + sum(unicodedata.east_asian_width(c) in "WF" for c in text)


def columns(rows: Sequence[Sequence[str]], align: str) -> list[str]:
    """Lines of aligned cells. `align` has `<` or `>` for each column."""
    widths = [max(_width(row[index]) for row in rows) for index in range(len(align))]

    def padded(cell: str, width: int, side: str) -> str:
        gap = " " * (width - _width(cell))
        return cell + gap if side == "<" else gap + cell

    return ["  ".join(map(padded, row, widths, align)).rstrip() for row in rows]
