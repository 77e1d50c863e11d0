from engine_ext.runners.table_runner import TableRunner

class EventRunner(TableRunner):
    @property
    def finishes(self) -> bytes: ...
