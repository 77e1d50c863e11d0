"""All that a worker needs. A row's result is a pure function of this."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from engine_ext.bindings.spec import Dealing, EventRules, RingRules, Structure
from engine_ext.bindings.values import PackedHands
from engine_ext.bots.native_bot import NativeBot
from engine_ext.estimators.registry import luck_column
from engine_ext.runners.call_slot import CallSlot
from engine_ext.runners.event_runner import EventRunner
from engine_ext.runners.recorder import Recorder
from engine_ext.runners.reset_runner import ResetRunner
from engine_ext.runners.ring_runner import RingRunner
from engine_ext.runners.row_layout import FITTED
from engine_ext.runners.table_runner import TableRunner
from tournament.bots.resources import Resources, for_all
from tournament.bots.spec import BotContext, BotSpec, Factory
from tournament.config.schema import ClockConfig, DisqualifyConfig
from tournament.formats.pairing import Pairing
from tournament.formats.stacks import Stacks
from tournament.records.blocks import Blocks
from tournament.records.rows import row_type
from tournament.records.run_info import RunInfo
from tournament.worker.spool import PIECE_BYTES

MAX_PROCESSES = 200  # Of programs, for one worker.
SHARED_BYTES = 64 * 2**20  # For what a runner keeps of a block's deals.
_RUNNERS: dict[type, type[TableRunner]] = {
    type(None): ResetRunner,
    RingRules: RingRunner,
    EventRules: EventRunner,
}


class Span(NamedTuple):
    """A row, as the engine is asked for it."""

    lineup: Sequence[int]
    first: int
    end: int
    record_from: int
    record_below: int
    deals: int  # 0 if the matchups share theirs.


def _own_deals(matchup: int, lineup: Sequence[int]) -> int:
    """After a disqualification a row may be played again by another line-up, with other cards."""
    digest = blake2b(np.array([matchup, *lineup], "<i8").tobytes(), digest_size=7).digest()
    return 1 + int.from_bytes(digest)


@dataclass(frozen=True)
class Job:
    """The games, the bots and the rules of one run, as each worker gets them."""

    structure: Structure
    dealing: Dealing
    stacks: Stacks
    bots: dict[str, BotSpec]
    pairing: Pairing
    info: RunInfo
    blocks: Blocks
    recorded: range  # The hands to keep. Hand n of matchup m is number n * matchups + m.
    longest_recorded: int  # In cards and actions.
    recorded_per_event: int  # How many of its first hands.
    clock: ClockConfig
    disqualify: DisqualifyConfig
    stops_at_fault: bool
    max_log: int
    batch_size: int
    own_generators: bool = False  # Each Python bot has its own state of the global generators.
    most_workers: int | None = None
    keeps_moves: bool = False  # Each row's move log is saved.
    fits_alone: bool = False  # With `luck=fitted`, each matchup has stand-ins of its own.

    @property
    def is_fitted(self) -> bool:
        return self.dealing.estimator == FITTED

    @property
    def counts_leaks(self) -> bool:
        """Whether each row comes back with its hands broken down."""
        return bool(self.info.leaks)

    @property
    def sends_moves(self) -> bool:
        """Whether rows come back with move logs. The report cannot ask a user's bot to replay."""
        return self.keeps_moves or bool(self.user_bots)

    @property
    def places(self) -> int:
        """How many bots a line-up has."""
        return self.stacks.places

    @property
    def row_type(self) -> np.dtype[np.void]:
        luck = luck_column(self.dealing.estimator)
        return row_type(self.places, self.stacks.row_kind, len(self.structure.names), luck)

    @property
    def hand_numbers_each(self) -> int:
        """How many hand numbers are set aside for each hand or event of the run's length."""
        return self.stacks.hand_numbers_each

    @property
    def rows(self) -> int:
        return self.blocks.count * self.pairing.matchups

    @property
    def length(self) -> int:
        """The hands or events of all matchups together, if none stops early."""
        return self.blocks.length * self.pairing.matchups

    @property
    def resources(self) -> Resources:
        return for_all(bot.resources for bot in self.user_bots.values())

    @property
    def user_bots(self) -> dict[str, BotSpec]:
        return {name: bot for name, bot in self.bots.items() if bot.is_users_own}

    @property
    def bots_with_files(self) -> dict[str, BotSpec]:
        return {name: bot for name, bot in self.bots.items() if bot.has_files}

    @property
    def waits(self) -> bool:
        """Whether any bot waits on something outside, and so must be asked nothing twice."""
        return any(bot.waits for bot in self.bots.values())

    @property
    def works_out_once(self) -> bool:
        """Whether a runner keeps what it works out of a block's deals, for the block's other rows.

        An answer that comes quickly shows that another row asked, which a bot apart must not learn.
        Where a bot waits, each seating has a runner of its own, which sees no deal twice.
        """
        return not any(bot.has_own_process or bot.waits for bot in self.bots.values())

    @property
    def settled_rows(self) -> int:
        """No row before this one would be played again if the run were made longer."""
        if self.info.format.rulings_follow_length:
            return 0
        blocks = self.blocks
        is_cut_short = replace(blocks, length=2**62).start(blocks.count) > blocks.length
        return self.rows - self.pairing.matchups if is_cut_short else self.rows

    @property
    def in_process(self) -> dict[int, BotSpec]:
        """The user's bots that play in the worker's own process, by entrant."""
        bots = enumerate(self.bots.values())
        return {n: bot for n, bot in bots if bot.is_users_own and not bot.has_own_process}

    @property
    def audited(self) -> dict[int, BotSpec]:
        """The bots that are compared with fresh copies of themselves, by entrant."""
        bots = enumerate(self.bots.values())
        return {n: bot for n, bot in bots if bot.can_be_audited and not bot.waits}

    @property
    def processes(self) -> int:
        """The most that the programs of one row need at once."""
        programs = sum(bot.has_own_process for bot in self.user_bots.values())
        players = self.stacks.players
        return min(programs * -(-players // min(self.places, len(self.bots))), players)

    def span(self, request: Sequence[int]) -> Span:
        """`request` is a row's block, matchup and hands, and then its line-up."""
        block, matchup, hands, *lineup = request
        first, matchups = self.blocks.start(block), self.pairing.matchups
        low = -((matchup - self.recorded.start) // matchups)
        high = -((matchup - self.recorded.stop) // matchups)
        deals = 0 if self.dealing.shares_deals else _own_deals(matchup, lineup)
        return Span(lineup, first, first + hands, low, high, deals)

    def packed_row(self, request: Sequence[int], result: bytes | None) -> bytes:
        """A row's bytes. Without the engine's `result` it was given up, and has no hands."""
        if result is None:
            block, matchup, _, *lineup = request
            empty = array("q", [block, matchup, 0, *lineup]).tobytes()
            return empty.ljust(self.row_type.itemsize, b"\0")
        return array("q", request).tobytes() + result

    def seatings(self, hands: int) -> int:
        """How many seatings a row of so many hands has. In a row of events, each is one."""
        if self.info.format.has_events:
            return hands
        matches, rest = divmod(hands, self.blocks.match_size)
        return matches * self.places + min(rest, self.places)

    def row_name(self, row: np.void) -> str:
        """How a message names a row or a request: by its block and its bots."""
        return f"block {row['block']} ({', '.join(list(self.bots)[bot] for bot in row['bots'])})"

    def with_isolated(self, entrants: Iterable[int]) -> "Job":
        names, bots = list(self.bots), self.in_process
        moved = {names[entrant]: bots[entrant].apart(is_trusted=True) for entrant in entrants}
        return replace(self, bots=self.bots | moved)

    def runner(
        self,
        entrants: Sequence[Factory | NativeBot | None],
        call_slot: CallSlot,
        fault_recorder: Any,
        piece_bytes: int = PIECE_BYTES,
        spill: Callable[[PackedHands], None] = lambda _: None,
        one_of: int = 1,
    ) -> TableRunner:
        """What plays rows in the engine. `spill` is given each `piece_bytes` of recorded hands.

        If it is `one_of` many that are alive at once, they divide the memory for deals.
        """
        limits = self.longest_recorded, self.hand_numbers_each, self.recorded_per_event
        recorder = Recorder(*limits, piece_bytes, spill)
        rules = self.stacks.rules
        runner = _RUNNERS[type(rules)](
            self.structure, self.dealing, rules, entrants, recorder, call_slot, fault_recorder
        )
        runner.keeps_moves = self.sends_moves
        runner.counts_leaks = self.counts_leaks
        if self.works_out_once:
            runner.share_deals(SHARED_BYTES // one_of)
        return runner

    def replayer(
        self,
        spill: Callable[[PackedHands], None] = lambda _: None,
        built_ins: Mapping[int, Factory | NativeBot] | None = None,
    ) -> TableRunner:
        """What plays rows from their move logs. It has only the `built_ins` that it is given.

        It shares deals as any runner does, since it may work out luck, or have those bots play.
        """
        built_in = NativeBot("folder", {}, False)
        entrants = [None if bot.is_users_own else built_in for bot in self.bots.values()]
        seated = [(built_ins or {}).get(number, each) for number, each in enumerate(entrants)]
        return self.runner(seated, CallSlot(), None, spill=spill)

    def context(self) -> BotContext:
        return BotContext.of(self.structure, self.info.format.carries_stacks, self.clock)
