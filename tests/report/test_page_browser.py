"""A reader's everyday tasks on the page, in real browsers."""

import base64
import io

import pytest
from browsers import DESK, PHONE
from pypdf import PdfReader
from support import write_bot

pytestmark = pytest.mark.slow

# Each text under WCAG's 4.5 to 1, against all that its ancestors paint behind it.
LOW_CONTRAST = """(() => {
  const parts = (colour) => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
  const mix = (top, below, share) => below.map((part, n) => part + (top[n] - part) * share);
  const painted = ([each, ...inner], below, ink) => {
    if (!each) return ink ? mix(ink, below, ink[3]) : below;
    const back = parts(each.backgroundColor);
    return mix(painted(inner, mix(back, below, back[3]), ink), below, +each.opacity);
  };
  const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const luminance = (rgb) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, share, n) => sum + share * linear(rgb[n] / 255), 0.05);
  const low = [];
  for (const element of document.querySelectorAll("body *")) {
    const own = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
    const text = own.map((node) => node.data).join("").trim();
    if (!text || !element.checkVisibility() || element.closest(":disabled, #js-plotly-tester")) {
      continue;
    }
    const chain = [];
    for (let at = element; at; at = at.parentElement) chain.unshift(getComputedStyle(at));
    const mark = element.closest("[data-mark]");
    const chains = mark ? [chain, [...chain, getComputedStyle(mark, "::after")]] : [chain];
    for (const styles of chains) {
      const ink = parts(styles.at(-1)[element instanceof SVGElement ? "fill" : "color"]);
      const pair = [ink, null].map((each) => luminance(painted(styles, [255, 255, 255], each)));
      const ratio = Math.max(...pair) / Math.min(...pair);
      if (!(ratio >= 4.5)) low.push(`${element.outerHTML.slice(0, 100)}: ${ratio.toFixed(2)}`);
    }
  }
  return low;
})()"""


def tights(count):
    return {"t": {"builtin": "tight", "grid": {"play": [(n + 1) / count for n in range(count)]}}}


def traces(page, chart, value):
    return page.evaluate(f"document.getElementById('{chart}').data.map((trace) => {value})")


def numbers(texts):
    return [float(text.replace(",", "").rstrip("?")) for text in texts]


@pytest.fixture
def forty(play, tmp_path):
    flawed = write_bot(
        tmp_path / "flawed.py",
        "if obs.hole[0] == 'As':\n    raise ValueError('no')\nreturn Action.call()",
    )
    bots = tights(37) | {"caller": "caller", "random": "random", "flawed": flawed}
    return play({"disqualify.share": 0.9}, bots=bots, hands=640, baseline="caller")


@pytest.mark.filterwarnings("ignore")
def test_among_forty_bots(visit, forty):
    """One run serves several tasks, since it takes a while to play."""
    page = visit(forty, PHONE)
    check_one_bot_by_keyboard(page, forty)
    check_heat_map(page, forty)
    lines = [tuple(each) for each in traces(page, "timeline", "[trace.line.color]")[1::2]]
    assert len(set(lines)) == len(lines) == 30
    page = visit(forty)
    page.click("#standings tr:nth-child(3) a")
    assert page.texts("#bot-rate strong") == [forty.standings["bot"][2]]
    check_printing(page, forty)


def check_one_bot_by_keyboard(page, run):
    for _ in range(30):
        page.press("TAB")
        if page.evaluate("document.activeElement.id") == "bot-search":
            break
    page.press("FLaw")
    own = run.matchups.filter(bot="flawed").sort("rate", maintain_order=True)
    assert page.column("bot-opponents", 1) == own["opponent"].to_list()
    rates = numbers(page.column("bot-opponents", 2))
    assert rates == pytest.approx(own["rate"].to_list(), abs=0.051)
    assert page.column("bot-opponents", 5) == own["verdict"].to_list()
    assert page.texts("#bot-play dd")[0] == f"{run.play.filter(bot='flawed')['vpip'].item():.1%}"
    count = run.standings.filter(bot="flawed")["faults"].item()
    assert f"raised an exception {count:,} times" in page.texts("#bot-faults")[0]
    page.press("x")
    assert (page.count("#bot-opponents"), page.count("#bot-pick option")) == (0, 0)
    page.press(*["BACKSPACE"] * 5, "TAB", "ARROW_DOWN")
    assert page.texts("#bot-rate strong") == [run.standings["bot"][1]]


def check_heat_map(page, run):
    bots = run.standings["bot"].to_list()
    assert page.texts("#heat-map tbody th") == page.texts("#heat-map thead th")[1:] == bots
    rates = dict(run.matchups.filter(bot="random")["opponent", "rate"].rows())
    row = f"#heat-map tr:nth-child({bots.index('random') + 1}) td[title]"
    shown = numbers(page.texts(row))
    assert shown == pytest.approx([rates[bot] for bot in bots if bot != "random"], abs=0.51)
    greens = page.evaluate(
        "[...document.querySelectorAll(arguments[0])].map("
        "(cell) => +cell.style.backgroundColor.match(/\\d+/g)[1])",
        row,
    )
    # A loss that is a tenth larger is always darker.
    losses = [(-rate, green) for rate, green in zip(shown, greens, strict=True) if rate < -50]
    pairs = [(a, b) for more, a in losses for less, b in losses if more > 1.1 * less]
    assert pairs
    assert all(a < b for a, b in pairs)
    assert page.find(row).size["width"] >= 30


def check_printing(page, run):
    sheets = PdfReader(io.BytesIO(base64.b64decode(page.driver.print_page()))).pages
    text = "".join("".join(sheet.extract_text().split()) for sheet in sheets)
    for row in run.standings.iter_rows(named=True):
        assert f"{row['ci_high']:+,.1f}{row['hands']:,}{row['chips']:+,}" in text
    last_row = [cell for cell in page.texts("#heat-map tbody tr:last-child td") if cell]
    assert "".join(last_row[-3:]) in text


def test_five_hundred_bots(visit, play):
    run = play(bots=tights(500), hands=8, record="none")
    page = visit(run, PHONE)
    last = run.standings["bot"][-1]
    page.find("#bot-search").send_keys(last)
    assert page.texts("#bot-rate strong") == [last]
    rates = run.matchups.filter(bot=last)["rate"].sort().to_list()
    assert numbers(page.column("bot-opponents", 2)) == pytest.approx(rates, abs=0.051)
    assert (len(rates), page.count("#heat-map td[title]")) == (499, 100 * 99)


def test_charts_draw_their_tables_intervals(visit, play):
    events = {"name": "multi_table", "events": 240, "entrants": 24}
    run = play(format=events, seats=9, bots=tights(10) | {"c": "caller", "r": "random"})
    page, table = visit(run), run.standings
    assert table["ci_low"].min() == -100
    for side, end in ("- trace.error_x.arrayminus", "ci_low"), ("+ trace.error_x.array", "ci_high"):
        drawn = traces(page, "rates", f"trace.x.map((x, n) => x {side}[n])")[0]
        assert drawn == pytest.approx(table[end].to_list(), abs=0.011)
    check_bands(page, table)
    for chart in "places", "finish-chart":
        colours = traces(page, chart, "trace.marker.color")
        assert len(set(colours)) == len(colours) > 8
    bots = ["tight", "caller"]
    run = play(format="race", bots=bots, field=["loose"], hands=40_000)
    check_bands(visit(run), run.standings)


def check_bands(page, table):
    """A band goes out along its top, and comes back along its bottom."""
    last = "[1, 0].map((n) => 100 * trace.y[trace.y.length / 2 - n] / Math.max(...trace.x))"
    for drawn, row in zip(traces(page, "timeline", last)[::2], table.rows(named=True), strict=True):
        assert drawn == pytest.approx([row["ci_high"], row["ci_low"]], abs=0.05)


def test_a_line_is_hidden_by_keyboard(visit, play):
    page = visit(play(bots=["tight", "loose"]))
    page.evaluate("document.querySelector('#timeline-legend input').focus()")
    page.press("SPACE")
    assert traces(page, "timeline", "trace.visible") == [False, False, True, True]
    unreachable = "[...document.querySelectorAll('.scroll')].filter((each) => each.tabIndex < 0)"
    assert page.evaluate(f"{unreachable}.length") == 0


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["round_robin", "gauntlet", "events"])
def test_all_text_has_enough_contrast(visit, play, tmp_path, kind):
    flawed = write_bot(tmp_path / "f.py", "assert obs.hole[0] != 'As'\nreturn Action.call()")
    bots = tights(8) | {"random": "random", "flawed": flawed}
    keys = {
        "round_robin": {"hands": 1000, "baseline": "random"},
        "gauntlet": {"hands": 3000, "format": "gauntlet", "field": ["loose", "caller"], "seats": 3},
        "events": {"format": {"name": "sit_and_go", "events": 24}},
    }
    page = visit(play(bots=bots, **keys[kind]), DESK)
    assert page.evaluate(LOW_CONTRAST) == []
    page.click("#last")
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert page.evaluate(LOW_CONTRAST) == []
    page.evaluate("document.querySelector('h1').style.opacity = 0.5")
    assert len(page.evaluate(LOW_CONTRAST)) == 1
