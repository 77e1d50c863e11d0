"""Every format. Each also has a file of its name in configs/format, with its keys' defaults."""

from tournament.formats.base import Format
from tournament.formats.events import MultiTable, SitAndGo
from tournament.formats.gauntlet import Gauntlet
from tournament.formats.race import Race
from tournament.formats.ring import Ring
from tournament.formats.round_robin import RoundRobin
from tournament.records.run_info import RunInfo

DEFAULT_FORMAT = RoundRobin.name
FORMATS: dict[str, Format] = {
    format.name: format
    for format in (RoundRobin(), Gauntlet(), Race(), Ring(), SitAndGo(), MultiTable())
}


def format_of(info: RunInfo) -> Format:
    return FORMATS[info.format.name]
