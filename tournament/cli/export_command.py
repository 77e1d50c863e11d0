"""tournament export"""

import os
from argparse import Namespace
from pathlib import Path

import polars as pl

from tournament.config.checks import one_of
from tournament.errors import InputError
from tournament.execute.saved_hands import keeps_moves, regrouped, saved_hands
from tournament.execute.saved_run import Run, load
from tournament.formats.registry import FORMATS
from tournament.games.structure import game_of
from tournament.phh.record import MAX_ACTIONS
from tournament.phh.writer import fits_phh, hand_text, is_too_long, variant_code
from tournament.records.words import counted
from tournament.report.spreadsheet import csv_of
from tournament.stats.tables.registry import TABLES
from tournament.store.files import read_frame, whole_file, write_whole
from tournament.store.migrate import read_structure


def main(options: Namespace) -> int:
    out, runs = Path(options.out).expanduser(), Path(options.folder, "runs.parquet").expanduser()
    if out.suffix.lower() == ".csv" and runs.is_file() and not options.table:
        return _export_table(read_frame(runs), "runs", out)
    run = load(options.folder)
    if out.suffix.lower() not in (".phhs", ".csv"):
        raise InputError(f"cannot export to {out}. Give a name that ends in .phhs or .csv.")
    if out.suffix.lower() == ".csv":
        name = one_of(table.name for table in TABLES)("table", options.table or "standings")
        return _export_table(getattr(run, name), name, out)
    if options.table:
        raise InputError("--table goes with a name that ends in .csv.")
    return _export_hands(run, options.folder, out)


def _check_free(out: Path) -> None:
    if os.path.lexists(out) or not out.parent.is_dir():
        problem = "it already exists" if os.path.lexists(out) else "its folder does not exist"
        raise InputError(f"cannot export to {out}: {problem}.")


def _export_table(table: pl.DataFrame, name: str, out: Path) -> int:
    _check_free(out)
    write_whole(out, csv_of(table))
    print(f"Wrote {counted(len(table), 'row')} of {name} to {out}.")
    return 0


def _export_hands(run: Run, folder: str, out: Path) -> int:
    structure, saved = read_structure(run.path), saved_hands(run.path)
    codes = {(game.variant, game.stakes.limit): variant_code(game) for game in structure.firsts}
    played = run.manifest["hands_played"]
    if saved.is_empty and not played:
        raise InputError(f"{folder} has no hands: none was played.")
    if saved.is_empty:
        again = f"tournament run {run.path / 'config.yaml'} record=all"
        raise InputError(f"{folder} has no recorded hands. Play it again: {again}")
    _check_free(out)
    count = unfit = too_long = 0
    with whole_file(out) as file:
        for hands in regrouped(saved.frames()):
            for hand in hands.sort("hand").iter_rows(named=True):
                game = game_of(structure, hand)
                if not fits_phh(game, hand):
                    unfit += 1
                    continue
                if is_too_long(hand):
                    too_long += 1
                    continue
                count, code = count + 1, codes[game.variant, game.stakes.limit]
                file.write(f"[{count}]\n{hand_text(game, code, hand)}\n".encode())
    rest = ""
    if count + unfit + too_long < played and not keeps_moves(run.path):
        rest += f" To keep all {played:,}, play the run with record=all."
    if too_long:
        rest += f" Left out, for having over {MAX_ACTIONS:,} actions: {too_long:,}."
    if unfit:
        lacks = "all-in protection"
        if FORMATS[run.manifest["format"]].facts.players_sit_out:
            lacks += " or posting out of turn"
        rest += f" PHH has no {lacks}, so {unfit:,} with it are left out."
    print(f"Wrote {counted(count, 'hand')} to {out}.{rest}")
    return 0
