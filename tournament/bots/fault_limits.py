"""How many faults put a bot out.

A bot is judged by its faults per hand. While play goes on it gets some slack, so that an unlucky
start does not count against it. A count in the config takes the place of the share for its kinds.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict

from tournament.config.schema import DisqualifyConfig
from tournament.records.incidents import KINDS, MISSED

# The faults that are let pass on top of the share. There are fewer of those that take long.
SLACK = {"faults": 50, "timeouts": 20, "crashes": 10}
_DEVIATIONS = 6  # Of a count of single faults. It is 3 if they come four to a hand.
_MOST_SHARES = 3  # However few the deals, a bot gets this many times the share and no more.
# One failed constructor or spent bank can miss a whole match's decisions. So those count in play
# only for a bot with more faults of other kinds than this.
_FAULTS_BEFORE_MISSES_COUNT = 10


def _limits_of(kind: str) -> list[str]:
    """The keys under `disqualify` that a fault of this kind counts toward."""
    return [name for name in (KINDS[kind][1], "faults") if name]


def share_reason(share: float, faults: int, hands: int, limit: str = "faults") -> str:
    return f"its {limit}, {faults:,} in {hands:,} hands, are more than disqualify.share={share:g}"


class FaultCount:
    """Holds bots to the counts that a config gives."""

    def __init__(self, limits: DisqualifyConfig) -> None:
        self._limits = vars(limits)
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, bot: str, kind: str, count: int = 1) -> str | None:
        """Why the bot is now out, if it is."""
        names = [name for name in _limits_of(kind) if self._limits[name] is not None]
        for name in names:
            self._counts[bot, name] += count
        for name in names:
            if self._counts[bot, name] > self._limits[name]:
                reason = f"it has more {name} than disqualify.{name}={self._limits[name]}"
                if kind in ("hang", "memory") and name == "crashes":
                    reason += ", which takes in hangs and memory"
                elif kind == "nonsense" and name == "crashes":
                    reason += ", which takes in breaking its protocol"
                return reason
        return None


class FaultShare:
    """Holds bots to `disqualify.share` over all their hands so far, with slack."""

    def __init__(self, limits: DisqualifyConfig) -> None:
        self._share = limits.share
        self._names = [name for name in SLACK if getattr(limits, name) is None]
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, bot: str, kind: str, count: int) -> None:
        for name in [MISSED] if kind == MISSED else _limits_of(kind):
            self._counts[bot, name] += count

    def reason(self, bot: str, hands: int, deals: int) -> str | None:
        """Why the bot is out, if it is.

        Matchups share their deals, so a bot meets an unlucky one in each. The slack therefore
        goes by `deals`, which counts the hands of one matchup.
        """
        doubt = _DEVIATIONS * math.sqrt(self._share / max(deals, 1))
        allowed = hands * min(self._share + doubt, _MOST_SHARES * self._share)
        for name in self._names:
            faults = self._counts[bot, name]
            if name == "faults" and faults > _FAULTS_BEFORE_MISSES_COUNT:
                faults += self._counts[bot, MISSED]
            if faults > allowed + SLACK[name]:
                return share_reason(self._share, faults, hands, name)
        return None


class CostlyFaults:
    """Finds a bot whose timeouts or crashes come so thick that its block is not worth finishing."""

    def __init__(self, limits: DisqualifyConfig) -> None:
        self._limits = limits
        self._hands: defaultdict[tuple[str, str, int], list[int]] = defaultdict(list)
        self._unexcused: Counter[str] = Counter()

    def add(self, bot: str, kind: str, event: int, hands: int) -> str | None:
        """Why the bot is now out, if it is. `hands` are its own so far, in the block or event."""
        name = KINDS[kind][1]
        if not name or getattr(self._limits, name) is not None:
            return None
        # When a block is played again, faults of its later hands are known already.
        earlier = self._hands[bot, name, event]
        faults = bisect_right(earlier, hands) + 1
        earlier.insert(faults - 1, hands)
        if faults <= hands * _MOST_SHARES * self._limits.share + SLACK[name]:
            return None
        return f"in one block {share_reason(self._limits.share, faults, hands, name)}"

    def add_restart(self, bot: str) -> str | None:
        """Why the bot is now out, if it is, after a death that made its block start over."""
        self._unexcused[bot] += 1
        if self._limits.crashes is not None or self._unexcused[bot] <= SLACK["crashes"]:
            return None
        return f"it ended its process in each of {self._unexcused[bot]} tries at one block"
