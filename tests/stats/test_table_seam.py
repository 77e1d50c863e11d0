"""A new table of results is one definition, and one line in the list of tables."""

import shutil

import polars as pl
import pytest
from support import ROOT, write_bot

from tournament import load
from tournament.stats.tables.registry import TABLES, ResultTable


def hands_by_block(summary):
    """It grows with the run, so it comes in pieces."""
    schema = {"block": pl.Int64, "bot": pl.String, "hands": pl.Int64, "rate": pl.Float64}
    yield pl.DataFrame(schema=schema)
    bots = summary.info.bots
    for sums in summary.block_sums():
        hands, won = sums.by_bot(sums.trials), sums.by_bot(sums.won)
        for index, block in enumerate(sums.blocks):
            rates = won[index] / hands[index].clip(1) * summary.info.scale
            yield pl.DataFrame([[block] * len(bots), bots, hands[index].astype(int), rates], schema)


BY_BLOCK = ResultTable("by_block", hands_by_block, "What <each> block gave.")
WHOLE = ResultTable("by_block", lambda run: pl.concat(hands_by_block(run)), BY_BLOCK.caption)


@pytest.fixture
def register():
    before = list(TABLES)
    yield TABLES.append
    TABLES[:] = before


@pytest.mark.parametrize("table", [BY_BLOCK, WHOLE], ids=["in pieces", "whole"])
def test_a_new_table_is_saved_loaded_exported_verified_and_reported(cli, play, register, table):
    register(table)
    run = play(bots=["folder", "raiser"], hands=512, max_block=1, record="none")
    path = run.path / "by_block.parquet"
    saved = pl.read_parquet(path)
    # Folding costs half a big blind in one seat and a whole one in the other.
    assert set(saved["bot", "rate"].rows()) == {("folder", -75), ("raiser", 75)}
    assert (saved["hands"].sum(), saved["block"].n_unique() > 1) == (2 * 512, True)
    assert (run.by_block.equals(saved), "by_block" in dir(run)) == (True, True)
    assert "by_block" in run.manifest["table_checksums"]
    assert cli("export", run.path, "out.csv", "--table", "by_block")[0] == 0
    assert pl.read_csv("out.csv").equals(saved)
    assert cli("report", run.path)[0] == cli("verify", run.path)[0] == 0
    page = (run.path / "report.html").read_text()
    assert "What &lt;each&gt; block gave." in page
    assert "<td>-75.00</td>" in page.partition('<table id="by_block">')[2]

    for wrong in (saved.with_columns(pl.col("hands") + 1), saved[:-1], saved.vstack(saved[-1])):
        wrong.write_parquet(path)
        assert "by_block.parquet does not follow" in cli("verify", run.path)[2]
    path.unlink()
    assert "by_block.parquet is missing" in cli("verify", run.path)[2]
    assert load(run.path).by_block.equals(saved)
    assert cli("resume", run.path)[0] == 0
    assert pl.read_parquet(path).equals(saved)


def test_a_run_that_is_older_than_a_table_still_verifies_and_gives_it(cli, play, register):
    recent = play(bots=["folder", "raiser"]).path
    old = shutil.copytree(ROOT / "tests/stored_runs/format_3_events", "old")
    register(BY_BLOCK)
    for folder in (recent, old):
        assert cli("verify", folder, "--sample", 1)[0] == 0
        assert set(load(folder).by_block["bot"]) == set(load(folder).manifest["bots"])


def test_a_new_table_gives_a_disqualified_bot_no_rate(play, register, tmp_path):
    register(BY_BLOCK)
    broken = write_bot(tmp_path / "broken.py", "return 1 / 0")
    run = play(bots=[broken, "caller", "raiser"], **{"disqualify.faults": 5})
    rated = run.by_block.drop_nulls("rate")
    assert (run.by_block["bot"].n_unique(), set(rated["bot"])) == (3, {"caller", "raiser"})


def test_a_run_has_no_table_that_is_not_listed(play):
    with pytest.raises(AttributeError, match="no attribute 'by_block'"):
        _ = play(bots=["folder", "raiser"]).by_block
