PER_BET: int

class EstimatorHandle:
    @property
    def column(self) -> str: ...
    @property
    def revision(self) -> int: ...
