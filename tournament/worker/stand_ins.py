"""A worker's side of `luck=fitted`: fitting stand-ins, and scoring rows with them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from engine_ext.bindings.values import WrongMoves
from engine_ext.bots.native_bot import NativeBot
from engine_ext.fitted.api import RowMoves, Scorer, WrongStandIns, fit_stand_ins
from tournament.errors import RunError
from tournament.worker.job import Job

# In one fit, which keeps its memory within bounds.
MOST_FITTED_HANDS, MOST_FITTED_DECISIONS = 1 << 17, 800_000


class Fit(NamedTuple):
    """A request for the stand-ins of these rows' bots."""

    rows: list[RowMoves]


class Score(NamedTuple):
    """A request for the luck of each place of these rows, each by its own stand-ins."""

    rows: list[RowMoves]
    stand_ins: list[bytes]


class StandInWorker:
    """Does such requests. It needs no user's bot, so it works outside the process they play in."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._scorer: tuple[bytes, Scorer] | None = None
        self._natives: dict[int, NativeBot | None] = {}  # By entrant, once each is needed.

    def fit(self, request: Fit) -> bytes:
        with _checked():
            return fit_stand_ins(self.job.structure, self.job.dealing, request.rows)

    def score(self, request: Score) -> list[list[int]]:
        with _checked():
            pairs = zip(request.stand_ins, request.rows, strict=True)
            return [
                self._scorer_of(stand_ins).score(row, list(map(self._native, row.entrants)))
                for stand_ins, row in pairs
            ]

    def _native(self, entrant: int) -> NativeBot | None:
        if entrant not in self._natives:
            bot = list(self.job.bots.values())[entrant]
            made = None if bot.is_users_own else bot.factory(self.job.context())
            self._natives[entrant] = made if isinstance(made, NativeBot) else None
        return self._natives[entrant]

    def _scorer_of(self, stand_ins: bytes) -> Scorer:
        if self._scorer is None or self._scorer[0] != stand_ins:
            self._scorer = stand_ins, Scorer(self.job.structure, self.job.dealing, stand_ins)
        return self._scorer[1]


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except (WrongMoves, WrongStandIns) as error:
        what = "moves" if isinstance(error, WrongMoves) else "stand-ins"
        raise RunError(f"the saved {what} are not of the game and seed in config.yaml.") from None
