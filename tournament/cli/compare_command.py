"""tournament compare"""

from argparse import Namespace

from tournament.report.comparison import comparison
from tournament.store.results import load


def main(options: Namespace) -> int:
    text = comparison(load(options.first), load(options.second))
    print(f"A: {options.first}\nB: {options.second}\n\n{text}")
    return 0
