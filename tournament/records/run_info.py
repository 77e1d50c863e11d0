"""What a run was asked to play, and what its stopper made of it."""

from dataclasses import dataclass, field
from typing import Any

from engine_ext.runners.row_layout import FITTED

FIRST_LOOK = 100  # Blocks. Before that, the variance is too uncertain for a confidence sequence.


@dataclass(frozen=True, kw_only=True)
class FormatFacts:
    """What the rest of the pipeline may ask about a format. None of it is saved but the name."""

    name: str = "round_robin"
    has_field: bool = False  # Each candidate sits first in its line-ups, and only it is rated.
    drops_bots: bool = False  # Matchups end for what they show, even with no `stop` key.
    rulings_follow_length: bool = False  # A longer run may not start as a shorter one did.
    carries_stacks: bool = False  # From one hand to the next.
    has_cashier: bool = False  # Players buy in, cash out and pay rake.
    players_sit_out: bool = False  # So a bot may be dealt few hands, or none.
    has_events: bool = False  # The run's length, its blocks and its matches are counted in events.
    rates_prizes: bool = False  # A rate is of prizes for each entry, and not of chips a hand.


@dataclass(frozen=True)
class Rulings:
    """What a run's stopper has decided so far."""

    winner: str | None = None
    confirmed_from: int | None = None  # The first block that the winner played after its pick.
    cut: int = 0  # Candidates that were dropped for lack of hands.
    unanswered: int = 0  # Matchups that have not met the stopping rule.


@dataclass(kw_only=True)
class RunInfo:
    """What the statistics and the reports must know of a run's plan. Play changes none of it."""

    bots: list[str]  # In the order that the ledger numbers them.
    matchups: int
    unit: str
    unit_chips: int
    units_a_bet: int = 1  # Luck is counted in small bets, which are the unit of most games.
    format: FormatFacts = field(default_factory=FormatFacts)
    field_size: int = 0  # The field is the last of the bots.
    match_size: int = 1  # In hands or events, with all seatings counted.
    shares_deals: bool = True  # Or else each matchup has cards of its own.
    first_look: int = FIRST_LOOK  # The blocks that are played before a matchup may stop.
    luck: bool = False
    estimator: str = ""  # The one whose column counts. Format 3 did not say.
    asks_fitted: bool = False
    not_fitted: str = ""  # Why the run could not be fitted, asked or not. It follows "since".
    leaks: bool | None = None  # Whether they are counted. Format 3 could not.
    baseline: str | None = None
    precision: float | None = None
    decided: bool = False
    margin: float = 0.0
    grids: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)  # By entry, by bot.
    games: list[str] = field(default_factory=list)  # Of a mix.
    entrants: int = 0  # In each event.
    seats: int = 0  # At a full table.
    presumed_risk: int = 0  # The chips that a hand is taken to risk until its bets are known.
    prizes: list[float] = field(default_factory=list)  # In buy-ins, by place.
    skipped: dict[str, str] = field(default_factory=dict)  # Why, by entry.
    isolated: dict[str, str] = field(default_factory=dict)  # Why, by bot that the run isolated.
    waiting: list[str] = field(default_factory=list)  # The bots that are asked nothing twice.
    fault_share: float | None = None  # `disqualify.share`, unless a count takes its place.

    @property
    def candidates(self) -> int:
        return len(self.bots) - self.field_size

    @property
    def is_fitted(self) -> bool:
        return self.estimator == FITTED

    @property
    def has_partings(self) -> bool:
        """Whether the run finds where its candidates part ways with the baseline."""
        has_rival = self.format.has_field and self.baseline is not None and self.candidates > 1
        return bool(self.leaks) and has_rival and self.shares_deals

    @property
    def rivals(self) -> int:
        """The most seats of a table that are not a bot's own."""
        own = 1 if self.format.has_field else max(self.seats // len(self.bots), 1)
        return max(self.seats - own, 1)

    @property
    def stops_early(self) -> bool:
        return self.decided or self.precision is not None

    @property
    def is_watched(self) -> bool:
        """Whether a matchup may end before its ceiling for what it shows."""
        return self.stops_early or self.format.drops_bots

    @property
    def scale(self) -> float:
        """From chips a hand to a rate."""
        return 100 / self.unit_chips

    @property
    def rate_unit(self) -> str:
        if self.format.rates_prizes:
            return "ROI %"
        return {"big blinds": "bb", "small bets": "sb"}.get(self.unit, self.unit) + "/100"

    @property
    def top_prize(self) -> float:
        return self.prizes[0] * self.unit_chips if self.prizes else 0

    @property
    def counts(self) -> str:
        """What the run's length is given in."""
        return "events" if self.format.has_events else "hands"

    @property
    def rated_over(self) -> str:
        """What a rate is the mean over."""
        return "entries" if self.format.rates_prizes else "hands"

    @property
    def paired_on(self) -> str:
        """What two bots' results have in common where they are set against each other."""
        return "on the same deals" if self.shares_deals else f"over as many {self.rated_over}"

    @property
    def length_key(self) -> str:
        return "format.events" if self.format.has_events else "hands"

    @property
    def baseline_index(self) -> int | None:
        return None if self.baseline is None else self.bots.index(self.baseline)
