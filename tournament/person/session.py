"""Playing a session: the bots as in a run, and the person with no clock."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine_ext.bindings.action import Action
from engine_ext.bindings.lobby import Lobby
from engine_ext.bindings.observation import HandResult, Observation
from engine_ext.runners.call_slot import CallSlot
from tournament.bots.clock import running_clock
from tournament.bots.faults import not_loading, one_line
from tournament.bots.files.lookups import Lookups
from tournament.bots.output import LOADING, Output, Place, Printed
from tournament.bots.spec import BotContext
from tournament.errors import RunError, harmless
from tournament.execute.bot_messages import BotMessages, Listener
from tournament.person.matches import Matches, own_number
from tournament.person.planning import person_in
from tournament.person.saving import SessionWriter
from tournament.person.screen import Screen
from tournament.planning.plan import Plan
from tournament.processes.memory import half_the_memory
from tournament.records.incidents import DISQUALIFIED, Incident
from tournament.store.manifest import Manifest
from tournament.worker.fault_recorder import FaultRecorder, GivenUp
from tournament.worker.heartbeats import times_in


class _DiscreetMessages(BotMessages):
    """What a bot prints, and the text of its faults, may name its cards. So they are only kept."""

    def _wording(self, incident: Incident) -> str:
        if incident.kind == DISQUALIFIED:
            return super()._wording(incident)
        return f"{incident.headline}, so the default stood in. The report will say more."

    def _show(self, printed: Printed) -> None:
        if not self._lines[printed.bot]:
            self._lines[printed.bot] = 1
            where = self._logs[printed.bot]
            self._listener.note(harmless(f"[{printed.bot}] What it prints is kept in {where}"))


class _Faults(FaultRecorder):
    """What is raised on the person's turn, such as a full disk's error, is no bot's fault."""

    def fault(self, error: BaseException, obs: Observation | Lobby | None) -> None:
        if self._call_slot.entrant == person_in(self._job):
            raise error
        super().fault(error, obs)

    def _incident(
        self, name: str, error: BaseException, obs: Observation | Lobby | None
    ) -> Incident:
        incident = super()._incident(name, error, obs)
        return replace(incident, hand=own_number(self._job, incident.hand))


class _Seat:
    """The person, as the engine sees a bot. Each call is ended at once, which stops the clock."""

    _shares_time = True  # It has no bank, and is not timed.

    def __init__(
        self,
        call_slot: CallSlot,
        decide: Callable[[Observation], Action],
        end_hand: Callable[[HandResult], None],
    ) -> None:
        self._call_slot, self._decide_by, self._end_hand = call_slot, decide, end_hand

    def act(self, obs: Observation) -> Action:
        self._call_slot.end()
        return self._decide_by(obs)

    _decide = act

    def hand_ended(self, result: HandResult) -> None:
        self._call_slot.end()
        self._end_hand(result)


class Session:
    """Plays until the hands run out or a bot is disqualified, and saves each hand as it ends."""

    def __init__(
        self, plan: Plan, folder: Path, manifest: Manifest, screen: Screen, listener: Listener
    ) -> None:
        self._job, self._screen, self._memory = plan.job, screen, plan.config.cluster.memory
        self._names, self._person = list(plan.job.bots), person_in(plan.job)
        self._matches = Matches(plan.job)
        self.writer = SessionWriter(plan.job, self._matches, folder, manifest)
        self._messages = _DiscreetMessages(plan.job, listener, folder)
        self._slot = CallSlot()
        self._faults = _Faults(self._matches.job, self._slot, self._messages, is_inline=True)
        self._output = Output(self._speaker, plan.job.max_log, None, self._place)
        self._entrants: list[Any] = []

    def play(self) -> None:
        """Raises whatever the screen raises when the person leaves, and RunError."""
        job = self._matches.job
        context = replace(job.context(), most_memory=self._memory or half_the_memory())
        with ExitStack() as stack:
            stack.callback(self._keep_output)
            stack.enter_context(self._output.caught())
            stack.enter_context(closing(context))
            stack.enter_context(running_clock(self._slot, job.clock))
            self._load(context)
            # The luck is measured when the hands are replayed.
            job = replace(job, dealing=replace(job.dealing, estimator=None))
            self._runner = job.runner(self._entrants, self._slot, self._faults)
            for block in range(self._job.blocks.count):
                if not self._play_match(block):
                    return

    def _load(self, context: BotContext) -> None:
        seat = _Seat(self._slot, self._decide, self._end_hand)
        for number, (name, bot) in enumerate(self._job.bots.items()):
            self._slot.begin_loading(number)
            try:
                is_person = number == self._person
                self._entrants.append((lambda _: seat) if is_person else bot.factory(context))
            except Exception as error:
                raise RunError(not_loading(name, one_line(error, bot.sources))) from None
            finally:
                self._slot.end()

    def _play_match(self, block: int) -> bool:
        """Whether the session may go on."""
        hands = range(self._job.blocks.start(block), self._job.blocks.start(block + 1))
        self._screen.start_match(self._matches.names_by_chair(hands.start), is_first=not block)
        self._faults.start_row((block, 0), [])
        try:
            self._matches.play(self._runner, hands, range(0))
            if self.writer.played < hands.stop:  # In a ring, the person may have sat out.
                self.writer.add(hands.stop, self._runner.moves, self._faults.end_row())
        except GivenUp:
            self._screen.say("\nA bot has had too many faults, so the session ends here.")
            return False
        finally:
            self.writer.manifest.decision_times = times_in(self._slot, self._names)
            rulings = self.writer.end_match(self._faults.end_row())
            for ruling in rulings:
                self._messages(ruling)
        return not rulings

    @property
    def _hand(self) -> int:
        return own_number(self._job, self._slot.place[0])

    def _decide(self, obs: Observation) -> Action:
        self._keep_output()
        return self._screen.decide(self._hand, obs)

    def _end_hand(self, result: HandResult) -> None:
        frames = self.writer.add(self._hand + 1, self._runner.moves, self._faults.end_row())
        self._screen.end_hand(frames[-1].row(-1, named=True), result)
        self._keep_output()
        for (name, bot), factory in zip(self._job.bots.items(), self._entrants, strict=True):
            if lookups := bot.take_lookups(factory):
                self._messages(Lookups(name, tuple(lookups)))

    def _speaker(self) -> str:
        return self._names[self._slot.entrant]

    def _place(self) -> Place:
        hand, seat, step = self._slot.place
        return LOADING if hand < 0 and step < 0 else (self._hand, seat)

    def _keep_output(self) -> None:
        for printed in self._output.take():
            self._messages(printed)
