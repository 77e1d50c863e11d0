"""Tables as CSV that a spreadsheet opens safely."""

import polars as pl

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = rf"(?i)^([^\p{{L}}_]|(true|false)$|{_MONTH}[\s.,/-]*\d)"


def csv_of(table: pl.DataFrame) -> bytes:
    text, number = pl.col(pl.String), pl.col(pl.Float64)
    guarded = table.with_columns(
        pl.when(~text.str.contains(_NOT_TEXT)).then(text).otherwise("'" + text),
        pl.when(number.is_finite()).then(number),  # A spreadsheet reads -inf as a formula.
    )
    content = guarded.write_csv()
    return content.encode("ascii" if content.isascii() else "utf-8-sig")  # Excel needs the mark.
