"""tournament compare"""

from argparse import Namespace

from tournament.execute.saved_run import load
from tournament.report.comparison import comparison
from tournament.report.findings import faults_by_bot
from tournament.store.manifest import read_manifest
from tournament.store.results import read_faults


def main(options: Namespace) -> int:
    runs = {"A": load(options.first), "B": load(options.second)}
    text = comparison(*runs.values())
    for side, run in runs.items():
        manifest = read_manifest(run.path)
        if lines := faults_by_bot(read_faults(run.path, manifest), manifest):
            text += "\n".join([f"\n\nFaults in {side}:", *lines])
    print(f"A: {options.first}\nB: {options.second}\n\n{text}")
    return 0
