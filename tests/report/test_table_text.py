"""Tables as Markdown and LaTeX, and the unit of their rates."""

import csv
import re
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

from tournament.report.table_text import latex_of, markdown_of
from tournament.stats.tables.registry import TABLES

NAMES = ["[a]|b_", r"\input{x} & 5% $#^~", '*<b>--"`']
TABLE = pl.DataFrame(
    {
        "bot": ["my_bot", "[a]|\n<b>& 5%"],
        "hands": [12000, None],
        "rate": [1234.56, float("-inf")],
        "vpip": [0.12345, float("nan")],
        "unit": ["mbb/hand"] * 2,
    }
)


def rows_of(file):
    with open(file, newline="") as opened:
        return list(csv.DictReader(opened))


def test_markdown_keeps_text_as_text():
    assert markdown_of(TABLE).decode().splitlines() == [
        "| bot | hands | rate | vpip |",
        "| --- | ---: | ---: | ---: |",
        "| my_bot | 12,000 | +1,234.6 | 0.123 |",
        r"| \[a\]\| \<b\>\& 5% |  | -∞ |  |",
        "",
        "Rates are in mbb/hand.",
    ]


def test_a_hands_number_is_written_as_show_takes_it():
    table = pl.DataFrame({"hands": [15522], "first_hand": [15522]})
    assert markdown_of(table).decode().splitlines()[2] == "| 15,522 | 15522 |"


def test_latex_keeps_text_as_text():
    assert latex_of(TABLE).decode().splitlines()[4:8] == [
        r"my\_bot & $12{,}000$ & $+1{,}234.6$ & $0.123$ \\",
        r"{[}a{]}\textbar{} \textless{}b\textgreater{}\& 5\% &  & $-\infty$ &  \\",
        r"\hline",
        r"\multicolumn{4}{l}{Rates are in mbb/hand.} \\",
    ]


def test_a_csv_says_per_100_hands_or_is_in_mbb(play, cli):
    run = play(bots=["tight", "caller"], luck=False)
    for table in ("standings", "matchups"):
        cli("export", run.path, f"{table}.csv", "--table", table)
        cli("export", run.path, f"{table}_mbb.csv", "--table", table, "--mbb")
        (plain, _), (small, _) = rows_of(f"{table}.csv"), rows_of(f"{table}_mbb.csv")
        assert (plain["unit"], small["unit"]) == ("big blinds per 100 hands", "mbb/hand")
        assert float(small["rate"]) == pytest.approx(int(small["chips"]) / 2 / 200 * 1000)
        assert float(small["rate"]) == pytest.approx(10 * float(plain["rate"]))


def test_mbb_is_refused_where_it_means_nothing(play, cli):
    run = play(bots=["tight", "caller"], variant="razz", hands=2)
    for words, message in [
        (["a.md"], "these are in small bets"),
        (["a.md", "--table", "worth"], "has none"),
        (["a.md", "--table", "leaks"], "leaks=true"),
        (["a.phhs"], "--mbb goes with"),
    ]:
        status, _, errors = cli("export", run.path, "--mbb", *words)
        assert (status, message in errors, Path(words[0]).exists()) == (2, True, False)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles(play, cli):
    bots = dict(zip(NAMES, ["loose", "tight", "caller"], strict=True))
    run = play(format="gauntlet", bots=bots, luck=True, leaks=True, hands=2000)
    for table in TABLES:
        assert cli("export", run.path, f"{table.name}.tex", "--table", table.name)[0] == 0
    body = "\n\n".join(rf"\input{{{table.name}}}" for table in TABLES)
    Path("all.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], capture_output=True, input=b"")
    assert (done.returncode, re.findall(rb"Missing character.*", done.stdout)) == (0, []), (
        done.stdout
    )
