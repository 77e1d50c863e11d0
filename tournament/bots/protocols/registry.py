"""Every protocol that a program may speak, by the name that its entry gives."""

from tournament.bots.protocols.acpc import AcpcProgram
from tournament.bots.protocols.json_lines import JsonProgram
from tournament.bots.protocols.mit import MitProgram
from tournament.bots.protocols.remote import Program

PROTOCOLS: dict[str, type[Program]] = {
    "json": JsonProgram,
    "acpc": AcpcProgram,
    "mit": MitProgram,
}
