"""The limits on a run's sample of hands, and on its chips."""

from tournament.errors import InputError
from tournament.worker.job import MAX_PROCESSES, Job

SAMPLE_HANDS_AN_EVENT = 5000  # With slow levels and timid bots, one event can take millions.
SAMPLE_LENGTH = 500  # Cards and actions. A sample of deep raising wars would fill the memory.
UNLIMITED = 2**62
MAX_STACK_IN_BETS = 1_000_000  # Two bots can raise each other this many times in a hand.


def check_size(job: Job) -> None:
    (key, deepest), small_bet = job.stacks.deepest, job.structure.first.stakes.small_bet
    if job.processes > MAX_PROCESSES:
        raise InputError(
            f"each entrant that is a program takes a process, and an event may have "
            f"{MAX_PROCESSES}. Lower format.entrants."
        )
    if deepest > MAX_STACK_IN_BETS * small_bet:
        raise InputError(
            f"{key} may be {MAX_STACK_IN_BETS:,} minimum bets at most, and {deepest:,} is more. "
            "Lower it, or raise the blinds."
        )
    if job.stacks.most_chips * job.length >= 2**63:
        raise InputError(
            f"{job.length:,} hands with stacks of {deepest:,} could overflow a 64-bit count of "
            "chips. Lower hands, or divide stack and the stakes by a common factor."
        )
