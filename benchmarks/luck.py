"""How many plain hands one duplicate hand is worth, with and without the luck taken out."""

import io
import tempfile
from contextlib import redirect_stderr
from typing import Any

import tournament

HANDS = 400_000
TIGHT_LOOSE = {"a": "tight", "b": "loose"}
CLOSE = {"a": "tight", "b": {"builtin": "tight", "value": 0.64}}
CASES: dict[str, dict[str, Any]] = {
    "holdem, tight v loose": {"bots": TIGHT_LOOSE},
    "holdem, value 0.62 v 0.64": {"bots": CLOSE},
    "holdem, tight v equity": {"bots": {"a": "tight", "b": "equity"}},
    "holdem, tight v random": {"bots": {"a": "tight", "b": "random"}},
    "holdem, fixed limit": {"bots": TIGHT_LOOSE, "limit": "fixed"},
    "holdem, six seats": {"bots": TIGHT_LOOSE, "seats": 6},
    **{
        game: {"bots": TIGHT_LOOSE, "variant": game}
        for game in ("omaha", "stud7", "baseball", "deuce_triple", "rollover")
    },
}


def measure(**keys: Any) -> tuple[float, float, float]:
    """The square of the interval's width, microseconds a hand, and the larger all-in share."""
    with tempfile.TemporaryDirectory() as out, redirect_stderr(io.StringIO()):
        run = tournament.run(
            hands=HANDS, seed=1, cluster="inline", record="none", max_block=1, out=out, **keys
        )
        row = run.standings.row(0, named=True)
        pace = run.manifest["play_seconds"] / HANDS * 1e6
        return (row["ci_high"] - row["ci_low"]) ** 2, pace, max(run.play["all_in"])


def main() -> None:
    print(f"{'':<28}{'duplicate':>10}{'and luck':>10}{'added µs':>10}{'all in':>8}")
    for name, keys in CASES.items():
        plain = measure(duplicate=False, luck=False, **keys)[0]
        duplicate, pace, all_in = measure(luck=False, **keys)
        adjusted, slower, _ = measure(luck=True, **keys)
        worth = f"{plain / duplicate:>10.1f}{plain / adjusted:>10.1f}"
        print(f"{name:<28}{worth}{slower - pace:>10.1f}{all_in:>8.1%}", flush=True)


if __name__ == "__main__":
    main()
