"""tournament export"""

import os
from argparse import Namespace
from pathlib import Path

from tournament.config.table import saved_game
from tournament.errors import InputError
from tournament.phh.writer import hand_text, variant_code
from tournament.report.terminal import counted
from tournament.store.files import read_frame, whole_file
from tournament.store.hands import hand_files
from tournament.store.results import load


def main(options: Namespace) -> int:
    run, out = load(options.folder), Path(options.out).expanduser()
    game = saved_game(run.config)
    if out.suffix.lower() != ".phhs":
        raise InputError(f"cannot export to {out}. Give a name that ends in .phhs.")
    code, files = variant_code(game), hand_files(run.path)
    played = run.manifest["hands_played"]
    if not files and not played:
        raise InputError(f"{options.folder} has no hands: none was played.")
    if not files:
        again = f"tournament run {run.path / 'config.yaml'} record=all"
        raise InputError(f"{options.folder} has no recorded hands. Play it again: {again}")
    if os.path.lexists(out) or not out.parent.is_dir():
        problem = "it already exists" if os.path.lexists(out) else "its folder does not exist"
        raise InputError(f"cannot export to {out}: {problem}.")
    count = protected = 0
    with whole_file(out) as file:
        for path in files:
            for hand in read_frame(path).sort("hand").iter_rows(named=True):
                if any(event["kind"] == "protected" for event in hand["events"]):
                    protected += 1
                    continue
                count += 1
                file.write(f"[{count}]\n{hand_text(game, code, hand)}\n".encode())
    rest = f" To keep all {played:,}, play the run with record=all." * (count + protected < played)
    if protected:
        rest += f" PHH has no all-in protection, so {protected:,} with it are left out."
    print(f"Wrote {counted(count, 'hand')} to {out}.{rest}")
    return 0
