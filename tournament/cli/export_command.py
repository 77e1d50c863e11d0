"""tournament export"""

import os
import zlib
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from tournament.config.checks import one_of
from tournament.errors import InputError
from tournament.execute.saved_hands import records_moves, regrouped, saved_hands
from tournament.execute.saved_run import Run, load
from tournament.formats.registry import FORMATS
from tournament.games.structure import game_of
from tournament.phh.pokerstars import Source, pokerstars_text
from tournament.phh.pokerstars_terms import game_title, plain_names
from tournament.phh.record import MAX_ACTIONS
from tournament.phh.writer import fits_phh, hand_text, is_too_long, variant_code
from tournament.records.words import counted
from tournament.report.spreadsheet import csv_of
from tournament.report.table_text import latex_of, markdown_of, with_unit
from tournament.stats.tables.registry import TABLES
from tournament.store.files import read_frame, whole_file, write_whole
from tournament.store.manifest import read_manifest
from tournament.store.migrate import read_structure

_TABLE_WRITERS = {".csv": csv_of, ".md": markdown_of, ".tex": latex_of}
_FOR_TABLES = ".csv, .md or .tex"
_EASTERN = timezone(timedelta(hours=-5))


def main(options: Namespace) -> int:
    out, runs = Path(options.out).expanduser(), Path(options.folder, "runs.parquet").expanduser()
    suffix = out.suffix.lower()
    if suffix in _TABLE_WRITERS and runs.is_file() and not options.table:
        _export_table(with_unit(read_frame(runs), None, options.mbb), "runs", out)
        return 0
    run = load(options.folder)
    if suffix in _TABLE_WRITERS:
        name = one_of(table.name for table in TABLES)("table", options.table or "standings")
        (chosen,) = (table for table in TABLES if table.name == name)
        if why := chosen.why_empty(read_manifest(run.path)):
            raise InputError(f"{options.folder} has no {name}. {why}")
        unit = run.manifest["unit"] if chosen.has_rates else None
        table = with_unit(getattr(run, name), unit, options.mbb)
        _export_table(table, name, out)
        if not options.table and out.stem in {table.name for table in TABLES} - {name}:
            print(f"For the table {out.stem} in their place, add --table {out.stem}.")
        return 0
    if suffix not in (".phhs", ".txt"):
        raise InputError(
            f"cannot export to {out}. Give a name that ends in .phhs or .txt for hands, or in "
            f"{_FOR_TABLES} for a table."
        )
    if options.table or options.mbb:
        option = "--table" if options.table else "--mbb"
        raise InputError(f"{option} goes with a name that ends in {_FOR_TABLES}.")
    (_export_phh if suffix == ".phhs" else _export_pokerstars)(run, options.folder, out)
    return 0


def _check_free(out: Path) -> None:
    if os.path.lexists(out) or not out.parent.is_dir():
        problem = "it already exists" if os.path.lexists(out) else "its folder does not exist"
        raise InputError(f"cannot export to {out}: {problem}.")


def _export_table(table: pl.DataFrame, name: str, out: Path) -> None:
    _check_free(out)
    write_whole(out, _TABLE_WRITERS[out.suffix.lower()](table))
    print(f"Wrote {counted(len(table), 'row')} of {name} to {out}.")


def _hands(run: Run, folder: str) -> Iterator[dict[str, Any]]:
    """A group at a time. Raises InputError at once if there are none."""
    saved = saved_hands(run.path)
    if saved.is_empty and not run.manifest["hands_played"]:
        raise InputError(f"{folder} has no hands: none was played.")
    if saved.is_empty:
        again = f"tournament run {run.path / 'config.yaml'} record=all"
        raise InputError(f"{folder} has no recorded hands. Play it again: {again}")
    groups = regrouped(saved.frames())
    return (hand for hands in groups for hand in hands.sort("hand").iter_rows(named=True))


def _unrecorded(run: Run, recorded: int) -> str:
    if recorded >= (played := run.manifest["hands_played"]) or records_moves(run.path):
        return ""
    return f" To keep all {played:,}, play the run with record=all."


def _export_phh(run: Run, folder: str, out: Path) -> None:
    structure = read_structure(run.path)
    codes = {(game.variant, game.stakes.limit): variant_code(game) for game in structure.firsts}
    hands = _hands(run, folder)
    _check_free(out)
    count = unfit = too_long = 0
    with whole_file(out) as file:
        for hand in hands:
            game = game_of(structure, hand)
            if not fits_phh(game, hand):
                unfit += 1
                continue
            if is_too_long(hand):
                too_long += 1
                continue
            count, code = count + 1, codes[game.variant, game.stakes.limit]
            file.write(f"[{count}]\n{hand_text(game, code, hand)}\n".encode())
    rest = _unrecorded(run, count + unfit + too_long)
    if too_long:
        rest += f" Left out, for having over {MAX_ACTIONS:,} actions: {too_long:,}."
    if unfit:
        lacks = "all-in protection"
        if FORMATS[run.manifest["format"]].facts.players_sit_out:
            lacks += " or posting out of turn"
        rest += f" PHH has no {lacks}, so {unfit:,} with it are left out."
    print(f"Wrote {counted(count, 'hand')} to {out}.{rest}")


def _export_pokerstars(run: Run, folder: str, out: Path) -> None:
    structure, title_of = read_structure(run.path), cache(game_title)
    others = ", ".join(game.variant.name for game in structure.firsts if not title_of(game))
    if not any(map(title_of, structure.firsts)):
        raise InputError(
            "PokerStars text is written for holdem, omaha and omaha_hilo, with their usual rules "
            f"and two blinds, and {folder} has {others}. PHH holds more games: export to .phhs."
        )
    hands = _hands(run, folder)
    _check_free(out)
    number = 100_000 + zlib.crc32(str(run.digest).encode()) % 900_000
    source = Source(number, plain_names(run.manifest["bots"]), len(structure.stacks))
    # Trackers sort by the time, which a hand does not have. So each takes a second.
    began = datetime.fromtimestamp((run.path / "config.yaml").stat().st_mtime, _EASTERN)
    if started := run.manifest["started"]:
        began = datetime.fromisoformat(started).astimezone(_EASTERN)
    count = in_others = protected = 0
    with whole_file(out) as file:
        for hand in hands:
            if not (title := title_of(game := game_of(structure, hand))):
                in_others += 1
            elif any(event["kind"] == "protected" for event in hand["events"]):
                protected += 1
            else:
                time, count = began + timedelta(seconds=count), count + 1
                file.write(pokerstars_text(source, game, title, hand, time).encode())
    rest = _unrecorded(run, count + in_others + protected)
    if in_others:
        rest += f" Left out, as neither hold'em nor Omaha ({others}): {in_others:,}."
    if protected:
        rest += f" Left out, for all-in protection: {protected:,}."
    print(f"Wrote {counted(count, 'hand')} to {out}.{rest}")
