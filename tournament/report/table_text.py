"""A table of results for a document: its unit in words, and the table as Markdown or LaTeX."""

import math
import re
from collections.abc import Callable

import polars as pl
import polars.selectors as cs

from tournament.errors import InputError, harmless

_RATES = cs.matches(r"^(\w+_)?(rate|ci_low|ci_high)$|^(difference|gap)(_\w+)?$") & cs.float()
_RATES -= cs.by_name("for_rate", require_all=False)  # That is a worth in hands.
# These number a thing, to be typed into a command, so their digits are not grouped.
_IDENTIFIER = re.compile(r"(\w+_)?hand|block|matchup|deal|event|seed")
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*-'`"},  # They join what stands beside them.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
}


def with_unit(table: pl.DataFrame, unit: str | None, in_mbb: bool) -> pl.DataFrame:
    """The table with a `unit` column that names its rates' unit in full, if it has rates.

    `unit` is that of its rates, or None if it has none or has such a column.
    Raises InputError.
    """
    if unit is None and "unit" not in table:
        if in_mbb:
            raise InputError("--mbb converts rates, and this table has none.")
        return table
    if "unit" not in table:
        table = table.with_columns(unit=pl.lit(unit, pl.String))
    units = pl.col("unit")
    if not in_mbb:
        per_100 = pl.when(units != "percent").then(units + " per 100 hands").otherwise(units)
        return table.with_columns(per_100)
    if others := sorted(set(table["unit"]) - {"big blinds"}):
        raise InputError(f"--mbb needs rates in big blinds, and these are in {others[0]}.")
    return table.with_columns(_RATES * 10, unit=pl.lit("mbb/hand"))


def _number(value: float, is_rate: bool, infinity: str) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if math.isinf(value):
        return f"{'-' if value < 0 else '+'}{infinity}"
    if math.isnan(value):
        return ""
    return f"{value:+,.1f}" if is_rate else f"{value:,.0f}" if abs(value) > 999 else f"{value:.3g}"


def _cells(
    table: pl.DataFrame, escape: Callable[[str], str], in_math: Callable[[str], str], infinity: str
) -> tuple[list[list[str]], list[bool], str]:
    """The head and the rows, whether each column is of numbers, and a note of their one unit."""
    note = ""
    if "unit" in table and table["unit"].n_unique() == 1:
        note, table = f"Rates are in {table['unit'][0]}.", table.drop("unit")
    rates = table.select(_RATES).columns

    def cell(column: str, value: object) -> str:
        if value is None or isinstance(value, bool):
            return "" if value is None else "yes" if value else "no"
        if isinstance(value, int) and _IDENTIFIER.fullmatch(column):
            return in_math(str(value))
        if isinstance(value, int | float):
            text = _number(value, column in rates, infinity)
            return text and in_math(text)
        return escape(harmless(" ".join(str(value).split())))

    rows = [[cell(*each) for each in row.items()] for row in table.iter_rows(named=True)]
    head = [cell("", column) for column in table.columns]
    return [head, *rows], [kind.is_numeric() for kind in table.dtypes], escape(note)


def markdown_of(table: pl.DataFrame) -> bytes:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$:@^]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    (head, *rows), is_numeric, note = _cells(table, escape, str, "∞")
    rule = ["---:" if flag else "---" for flag in is_numeric]
    text = "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *rows])
    return (f"{text}\n{note}\n" if note else text).encode()


def latex_of(table: pl.DataFrame) -> bytes:
    """A `tabular`, which needs no package."""

    def escape(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    def in_math(number: str) -> str:
        return "$" + number.replace(",", "{,}").replace("e", r"\mathrm{e}") + "$"

    cells, is_numeric, note = _cells(table, escape, in_math, r"\infty")
    head, *rows = (" & ".join(row) + r" \\" for row in cells)
    align = "".join("r" if flag else "l" for flag in is_numeric)
    lines = [rf"\begin{{tabular}}{{{align}}}", r"\hline", head, r"\hline", *rows, r"\hline"]
    if note:
        lines.append(rf"\multicolumn{{{len(align)}}}{{l}}{{{note}}} \\")
    return "\n".join([*lines, r"\end{tabular}", ""]).encode()
