from collections.abc import Sequence

TRACKED: dict[str, int]
UNCOUNTED: int
FIRST_OPPONENT: int

def cell_names() -> dict[str, dict[int, str]]: ...
def uncounted(hands: Sequence[int], chips: Sequence[int]) -> bytes: ...
