"""What a person sees while a run plays, on a terminal and in a log."""

import io
import re
import sys
import unicodedata
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from tournament.records.activity import Status
from tournament.report.progress import Console
from tournament.report.status import log_line, terminal_lines, time_span

STATUS = Status(
    done=2500, of=10_000, unit="hands", unfinished=34, seconds=25, speed=100, seconds_left=75,
    workers=16, busy=15, slowest=("sleepy", 0.2), leader=("tight", 12.34), rate_unit="bb/100",
    long_call=("sleepy", 12.2),
)  # fmt: skip


class Terminal(io.StringIO):
    """Plays what is written onto a screen."""

    def isatty(self):
        return True

    def screen(self):
        lines, row, column = [""], 0, 0
        for code in re.findall(r"\x1b\[\d*[A-Z]|.", self.getvalue(), re.S):
            if code in ("\r", "\n"):
                row, column = row + (code == "\n"), 0
                lines += [""] * (row + 1 - len(lines))
            elif len(code) == 1:
                lines[row], column = (
                    lines[row][:column] + code + lines[row][column + 1 :],
                    column + 1,
                )
            elif code.endswith("A"):
                row -= int(code[2:-1]) or 1
            else:
                lines[row] = lines[row][:column]
                lines = lines[: row + 1] if code.endswith("J") else lines
        return lines


def test_all_of_it_fits_on_80_columns():
    assert terminal_lines(STATUS, 79) == [
        "[#####---------------] 2,500 of 10,000 hands, about 1 min 15 s left",
        "Running for 25 s, 100 hands/s, 15 of 16 workers busy",
        "34 hands done in unfinished blocks",
        "Slowest bot: sleepy, 200.0 ms a decision",
        "Ahead so far, maybe by luck: tight, +12.3 bb/100",
        "Waiting for sleepy: one call has taken 12 s",
    ]


def test_spans_of_time():
    spans = [time_span(seconds) for seconds in (0.2, 59.6, 3725, 2 * 86_400 + 7200)]
    assert spans == ["0 s", "1 min 0 s", "1 h 2 min", "2 days 2 h"]


@settings(max_examples=40)
@given(
    st.text("a \n\t\r\x1b\x9b\u2028漢[", max_size=300), st.integers(1, 120), st.integers(0, 10**12)
)
def test_names_stay_text_and_no_line_is_too_wide(name, width, done):
    status = replace(STATUS, slowest=(name, 1), leader=(name, -1e6), long_call=(name, 9), text=name)
    status = replace(status, done=done, of=10**12, workers=10_000)
    lines = terminal_lines(status, width)
    for line in lines:
        assert sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) <= width
    assert all(line.isprintable() for line in [*lines, log_line(status)])


def test_on_a_terminal_notes_stay_and_progress_goes(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    shorter = replace(STATUS, long_call=None, slowest=("z", 1))
    with Console() as console:
        console.progress(STATUS)
        console.note("a note")
        assert terminal.screen() == ["a note", *terminal_lines(STATUS, 79)]
        console.progress(shorter)
        assert terminal.screen() == ["a note", *terminal_lines(shorter, 79)]
    assert terminal.screen() == ["a note", ""]


def test_a_log_gets_plain_lines_ever_more_seldom(capsys):
    now, written = 0, []
    console = Console(clock=lambda: now)
    for now in range(200):
        console.progress(STATUS)
        if err := capsys.readouterr().err:
            written.append(now)
            assert err == log_line(STATUS) + "\n"
    assert written == [5, 15, 35, 75, 135, 195]
