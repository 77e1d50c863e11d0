"""What the statistics must know of a run besides its rows."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(kw_only=True)
class RunInfo:
    bots: list[str]  # In the order that the ledger numbers them.
    matchups: int
    unit: str
    unit_chips: int
    # A manifest of format 1 has none of the rest.
    format: str = "round_robin"
    field_size: int = 0  # The field is the last of the bots.
    match_hands: int = 1
    luck: bool = False
    baseline: str | None = None
    precision: float | None = None
    decided: bool = False
    margin: float = 0.0
    grids: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)  # By entry, by bot.
    winner: str | None = None  # Of a race.
    confirmed_from: int | None = None  # The first of the winner's fresh blocks.
    cut: int = 0  # Candidates that were dropped for lack of hands.
    unanswered: int = 0  # Matchups that have not met the stopping rule.
    # Nor has one of format 2 any of these.
    games: list[str] = field(default_factory=list)  # Of a mix.
    entrants: int = 0  # In each event. A rate is then of prizes, for each entry.
    seats: int = 0  # At a full table.
    presumed_risk: int = 0  # The chips that a hand is taken to risk until its bets are known.
    prizes: list[float] = field(default_factory=list)  # In buy-ins, by place.
    skipped: dict[str, str] = field(default_factory=dict)  # Why, by entry.
    isolated: dict[str, str] = field(default_factory=dict)  # Why, by bot that the run isolated.
    fault_share: float | None = None  # `disqualify.share`, unless a count takes its place.

    @property
    def candidates(self) -> int:
        return len(self.bots) - self.field_size

    @property
    def rivals(self) -> int:
        """The most seats of a table that are not a bot's own."""
        own = 1 if self.field_size else max(self.seats // len(self.bots), 1)
        return max(self.seats - own, 1)

    @property
    def stops_early(self) -> bool:
        return self.decided or self.precision is not None

    @property
    def is_watched(self) -> bool:
        """Whether a matchup may end before its ceiling for what it shows."""
        return self.stops_early or self.format == "race"

    @property
    def scale(self) -> float:
        """From chips a hand to a rate."""
        return 100 / self.unit_chips

    @property
    def rate_unit(self) -> str:
        if self.entrants:
            return "ROI %"
        return {"big blinds": "bb", "small bets": "sb"}.get(self.unit, self.unit) + "/100"

    @property
    def top_prize(self) -> float:
        return self.prizes[0] * self.unit_chips if self.prizes else 0

    @property
    def counts(self) -> str:
        """What the run's length is given in."""
        return "events" if self.entrants else "hands"

    @property
    def length_key(self) -> str:
        return "format.events" if self.entrants else "hands"

    @property
    def baseline_index(self) -> int | None:
        return None if self.baseline is None else self.bots.index(self.baseline)
