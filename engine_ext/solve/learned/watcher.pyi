from collections.abc import Sequence

from engine_ext.runners.table_runner import TableRunner

class Watcher:
    def watch(
        self, runner: TableRunner, target: int, span: Sequence[object], moves: bytes
    ) -> None: ...
