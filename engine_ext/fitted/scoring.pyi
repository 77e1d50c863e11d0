from engine_ext.bots.native_bot import NativeBot
from engine_ext.fitted.api import RowMoves
from engine_ext.fitted.stand_ins import StandIns
from engine_ext.runners.table_runner import TableRunner

LAYOUT: dict[str, int]

class RowScorer:
    def __init__(self, runner: TableRunner, stand_ins: StandIns) -> None: ...
    def staked(self, row: RowMoves) -> float: ...
    def won(
        self,
        row: RowMoves,
        fresh_deals: int,
        effort: float,
        natives: tuple[NativeBot | None, ...] = (),
    ) -> tuple[bytes, list[float]]: ...
