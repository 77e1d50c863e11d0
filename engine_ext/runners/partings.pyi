from engine_ext.runners.parting_kinds import Kind
from engine_ext.runners.table_runner import TableRunner

class Trace: ...

class Tracer:
    def __init__(self, runner: TableRunner) -> None: ...
    def trace(self, span: object, moves: bytes) -> Trace: ...

class Parted:
    hands: int
    chips: int
    blocks: int
    squares: float
    products: float
    first: tuple[int, int]
    biggest: tuple[int, int]

class Partings:
    def add(self, own: Trace, other: Trace, table: int) -> None: ...
    def end_block(self, hands: float) -> int: ...
    def kinds(self) -> dict[Kind, Parted]: ...
