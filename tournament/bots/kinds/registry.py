"""Every kind of bot. Other modules find a kind here, and never name one."""

from tournament.bots.kinds.builtin import BuiltinBot
from tournament.bots.kinds.compiled import BuiltBot, CompiledBot
from tournament.bots.kinds.local_response import LocalResponseBot
from tournament.bots.kinds.person import PersonSpec
from tournament.bots.kinds.program import ProgramBot
from tournament.bots.kinds.python import PythonBot
from tournament.bots.kinds.strategy import StrategyBot
from tournament.bots.spec import BotKind, Entry

# An entry is of the first kind whose key it has. So a new kind goes last, where its key can still
# be the name of an earlier kind's setting.
KINDS: list[BotKind] = [
    PythonBot,
    ProgramBot,
    BuiltinBot,
    StrategyBot,
    LocalResponseBot,
    PersonSpec,
    BuiltBot,
    CompiledBot,
]


def kind_of_entry(entry: Entry) -> BotKind | None:
    return next((kind for kind in KINDS if kind.key in entry), None)


def file_kinds() -> list[BotKind]:
    """The kinds that can be entered by the path of a file."""
    return [kind for kind in KINDS if kind.suffix]
