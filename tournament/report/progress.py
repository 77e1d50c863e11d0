"""The progress bar, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from tqdm import tqdm


@contextmanager
def progress_bar(hands: int) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each number of hands played. The bar starts at the first."""
    with ExitStack() as stack:
        bars: list[tqdm[NoReturn]] = []

        def advance(played: int) -> None:
            if not bars:
                bar = tqdm(
                    total=hands,
                    unit=" hands",
                    unit_scale=hands >= 10_000,
                    file=sys.stderr,
                    smoothing=0.05,
                    mininterval=0.1 if sys.stderr.isatty() else 5,  # Spare a log file.
                )
                bars.append(stack.enter_context(bar))
            bars[0].update(played)

        yield advance
