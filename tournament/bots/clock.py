"""The clock: a watchdog thread that interrupts a bot whose time is up."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from engine_ext.bindings.values import OutOfTime
from engine_ext.runners.call_slot import CallSlot
from tournament.config.schema import ClockConfig

# Not SIGALRM, which a bot may want for itself. With no handler, this one is ignored.
_SIGNAL = signal.SIGURG


def is_debugging() -> bool:
    tracer = getattr(sys.gettrace(), "__self__", None)
    bdb = sys.modules.get("bdb")
    return "pydevd" in sys.modules or (bdb is not None and isinstance(tracer, bdb.Bdb))


@contextmanager
def running_clock(call_slot: CallSlot, clock: ClockConfig) -> Iterator[None]:
    """Python takes signals on the main thread alone. On another, a call is late once it returns."""

    def ring(*_: object) -> None:
        if is_debugging() or not call_slot.is_guarding:
            call_slot.is_guarding = False
            call_slot.pardon()
        elif call_slot.is_late:
            raise OutOfTime

    is_main = threading.current_thread() is threading.main_thread()
    previous = signal.signal(_SIGNAL, ring) if is_main else None
    seconds = clock.seconds, clock.load_seconds, clock.bank or clock.seconds
    limits = threading.get_ident(), _SIGNAL if is_main else 0, *seconds
    watchdog = threading.Thread(target=call_slot.guard, args=limits, daemon=True)
    call_slot.is_guarding = True
    watchdog.start()
    try:
        yield
    finally:
        call_slot.is_guarding = False
        watchdog.join()
        if is_main:
            signal.signal(_SIGNAL, signal.SIG_DFL if previous is None else previous)
