"""The report in a real browser, which can reach no network."""

import pytest
from browsers import DESK, PHONE
from support import write_bot

pytestmark = pytest.mark.slow

HOSTILE = ["<script>", "</script><img src=x onerror=window.hacked=1>", "<b>&amp;{{7*7}}"]


@pytest.mark.parametrize("viewport", [DESK, PHONE])
def test_names_stay_text_everywhere(visit, play, tmp_path, viewport):
    faulty = write_bot(tmp_path / "f.py", f"raise ValueError({HOSTILE[1]!r})")
    bots = dict(zip(HOSTILE, ["tight", "loose", faulty], strict=True)) | {"c": "caller"}
    run = play(bots=bots, hands=400, baseline="<script>")
    page = visit(run, viewport)
    assert page.column("standings", 2) == run.standings["bot"].to_list()
    for names in ("#rates text", "#heat-map th", "#timeline-legend label", "#bot-opponents td"):
        assert set(HOSTILE) & set(page.texts(names))
    assert HOSTILE[1] in page.texts("details pre")[0]
    assert set(page.texts(".seat strong")) < set(bots)
    assert (page.evaluate("window.hacked"), page.count("main img")) == (None, 0)


@pytest.mark.parametrize("viewport", [DESK, PHONE])
@pytest.mark.parametrize("size", [2, 200])
def test_every_bot_is_drawn(visit, play, size, viewport):
    grid = {"builtin": "tight", "grid": {"play": [n / size for n in range(size)]}}
    run = play(bots={"t": grid}, hands=384)
    page = visit(run, viewport)
    assert len(page.column("standings", 2)) == page.count("#rates .point") == size
    assert page.count("#sweep-0 .point") == size
    first, second = run.standings["bot"][:2]
    expected = run.matchups.filter(bot=first, opponent=second)["rate"].item()
    shown = [float(text.rstrip("?")) for text in page.texts("#heat-map td[title]")[:1]]
    assert shown == pytest.approx([expected] * (size > 2), abs=0.51)


def test_a_race_and_a_run_with_nothing_to_show(visit, play):
    run = play(experiment="tune_tight", hands=20_000)
    page = visit(run)
    assert page.count("[id^=sweep-].js-plotly-plot") == 3
    assert page.column("comparisons", 4) == run.comparisons["verdict"].to_list()
    page = visit(play(bots=["tight"], hands=1, record="none"))
    assert page.column("standings", 4) == ["too few hands"]


@pytest.mark.parametrize("viewport", [DESK, PHONE])
def test_places_and_games_are_drawn(visit, play, viewport):
    events = {"name": "multi_table", "events": 70, "entrants": 14}
    bots = dict(zip(HOSTILE, ["tight", "loose", "caller"], strict=True))
    run = play(format=events, variant="horse", stack=200, bots=bots)
    page = visit(run, viewport)
    assert page.count("#places .point") == 60 * 10
    shares = page.evaluate("document.getElementById('finish-chart').data.flatMap((bar) => bar.y)")
    assert shares == pytest.approx(run.finishes["share"].to_list(), abs=1e-4)
    assert page.column("games", 1) == run.standings["bot"].to_list()
    assert page.evaluate("window.hacked") is None
