const PALETTE = ["#1f77b4", "#e8710a", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#17becf"];
const DASHES = ["", "8 3", "2 2", "8 3 2 3"];
const SYMBOLS = { square: "■", circle: "●", diamond: "◆", "triangle-up": "▲", "triangle-down": "▼", star: "★", cross: "✚" };
const PATTERNS = ["", "/", "x", "-", "|", "+", "\\"];
const NAMED_BOTS = 48;  // The names of more would not fit a printed page, and are slow to lay out.
const LINES_AT_FIRST = 5;  // The bands of more would hide one another.

// Past the palette, each hue is a golden angle on from the last, so that none comes twice.
function colourAt(n) {
  if (n < PALETTE.length) return PALETTE[n];
  const hue = (n * 137.508) % 360, light = [0.3, 0.42, 0.54][n % 3];
  const channel = (turn) => {
    const k = (turn + hue / 30) % 12;
    return light - 0.7 * Math.min(light, 1 - light) * Math.max(-1, Math.min(k - 3, 9 - k, 1));
  };
  return "#" + [0, 8, 4].map((turn) => Math.round(255 * channel(turn)).toString(16).padStart(2, "0")).join("");
}

// Many colours are hard to tell apart, so each further eight bots also have another mark.
const markAt = (marks, n) => marks[Math.floor(n / PALETTE.length) % marks.length];

// Plotly reads tags in its text.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const short = (name, most = innerWidth < 600 ? 16 : 30) => plain(clipped(name, most));

// Ranks, if the names that fit would not tell the bots apart.
function labels(names, most) {
  const texts = names.map((name) => short(name, most));
  return new Set(texts).size === names.length ? texts : names.map((_, n) => `#${n + 1}`);
}

function swatch({ line, marker }) {
  const made = make("span", { className: "swatch" });
  if (line) {
    const steps = (line.dash ?? "solid") === "solid" ? [24, 0] : line.dash.split(",").map(parseFloat);
    let at = 0;
    const stops = steps.map((step, n) => `${n % 2 ? "transparent" : line.color} ${at}px ${at += step}px`);
    made.style.background = `repeating-linear-gradient(90deg, ${stops}) center / 100% 3px no-repeat`;
  } else if (marker.symbol) {
    made.dataset.sign = SYMBOLS[marker.symbol];
    made.style.color = marker.color;
  } else {
    made.dataset.sign = marker.pattern.shape.repeat(3);
    made.style.background = marker.color;
  }
  return made;
}

// Plotly's own legend takes no keys, and greys its names. A trace with a label is listed here.
function drawLegend(id, traces) {
  document.getElementById(`${id}-legend`)?.remove();
  const entries = traces.filter((trace) => "label" in trace).map((trace) => {
    const own = range(traces.length).filter((n) => traces[n].legendgroup === trace.legendgroup);
    const onchange = (event) => Plotly.restyle(id, { visible: event.target.checked }, own);
    return make("label", {}, make("input", { type: "checkbox", checked: trace.visible !== false, onchange }), swatch(trace), trace.label);
  });
  if (entries.length) document.getElementById(id).before(make("div", { id: `${id}-legend`, className: "legend" }, ...entries));
}

function draw(id, traces, layout) {
  const axis = (own) => ({ automargin: true, gridcolor: "#eceff3", zerolinecolor: "#9aa3b0", fixedrange: innerWidth < 600, ...own });
  drawLegend(id, traces);
  Plotly.newPlot(id, traces, {
    height: 380,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    font: { family: "system-ui, sans-serif", size: 12 },
    showlegend: false,
    hovermode: "closest",
    hoverlabel: { bgcolor: "white", font: { color: "#1c2330" } },
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
  }, { responsive: true, displayModeBar: false });
}

const readings = (rows, unit) => rows.bot.map((bot, n) => `${plain(bot)}<br>${signed(rows.rate[n] ?? 0)} (${interval(rows.ci_low[n], rows.ci_high[n])}) ${unit}`);

// The two sides may differ, as where no more than the buy-in can be lost.
function bars(rows, color) {
  const reach = (ends) => ends.map((end, n) => (end === null ? null : Math.abs(end - rows.rate[n])));
  return { symmetric: false, array: reach(rows.ci_high), arrayminus: reach(rows.ci_low), color, thickness: 1.5, width: 3 };
}

function drawRates() {
  const rows = data.standings, places = range(rows.bot.length).map((n) => n + 1), isNamed = places.length <= NAMED_BOTS;
  draw("rates", [{
    x: rows.rate, y: places, mode: "markers", marker: { size: isNamed ? 7 : 4, color: PALETTE[0] },
    error_x: { ...bars(rows, PALETTE[0]), ...(!isNamed && { color: PALETTE[0] + "60", width: 0 }) }, hovertext: readings(rows, data.rateUnit), hoverinfo: "text",
  }], {
    height: isNamed ? 50 + Math.max(places.length * (places.length > 14 ? 18 : 31), 80) : 470,
    xaxis: { side: "top", title: { text: data.rateUnit, standoff: 4 } },
    yaxis: {
      range: [places.length + 0.5, 0.5], zeroline: false,
      ...(isNamed ? { tickvals: places, ticktext: labels(rows.bot, innerWidth < 600 ? 20 : 50) } : { title: { text: "rank" } }),
    },
  });
}

function drawTimeline() {
  const traces = data.timeline.flatMap((line, n) => {
    const color = colourAt(n), dash = markAt(DASHES, n).replace(/\d+/g, "$&px").replaceAll(" ", ",") || "solid";
    const shared = { mode: "lines", legendgroup: String(n), visible: n < LINES_AT_FIRST || data.timeline.length <= PALETTE.length };
    const known = range(line.won.length).filter((at) => line.band[at] !== null);
    const hands = known.map((at) => line.hands[at]);
    const edge = (side) => known.map((at) => Math.max(line.won[at] + side * line.band[at], data.ratesPrizes ? -line.hands[at] : -Infinity));
    return [
      { ...shared, x: [...hands, ...[...hands].reverse()], y: [...edge(1), ...edge(-1).reverse()], fill: "toself", fillcolor: color + "20", line: { width: 0 }, hoverinfo: "skip" },
      { ...shared, x: line.hands, y: line.won, label: line.bot, text: plain(line.bot), hoverinfo: "text+x+y", line: { color, dash, width: 2 } },
    ];
  });
  draw("timeline", traces, { xaxis: { title: { text: data.over } }, yaxis: { title: { text: data.unit } } });
}

function drawSweep(sweep, index) {
  const isNumeric = typeof sweep.values[0] === "number";
  const levels = [...new Set(sweep.values)];
  if (isNumeric) levels.sort((a, b) => a - b);
  const places = isNumeric ? levels : range(levels.length);
  const byName = range(sweep.bot.length).sort((a, b) => sweep.bot[a].localeCompare(sweep.bot[b]));
  const members = levels.map((level) => byName.filter((n) => sweep.values[n] === level));
  // Candidates with one value stand side by side, so that their bars do not hide each other.
  const gap = Math.min(...places.slice(1).map((place, n) => place - places[n]), places.length > 1 ? Infinity : 1);
  const x = [];
  members.forEach((group, at) => group.forEach((n, order) => { x[n] = places[at] + gap * 0.5 * ((order + 0.5) / group.length - 0.5); }));
  draw(`sweep-${index}`, [
    { x, y: sweep.rate, mode: "markers", marker: { size: 5, color: PALETTE[0] }, error_y: { ...bars(sweep, PALETTE[0] + "50"), width: 0 }, hovertext: readings(sweep, data.ratedUnit), hoverinfo: "text" },
    { x: places, y: members.map((group) => group.reduce((sum, n) => sum + sweep.rate[n], 0) / group.length), mode: "lines", line: { color: PALETTE[1] }, hoverinfo: "y" },
  ], {
    height: 320,
    xaxis: { title: { text: plain(sweep.setting) }, zeroline: false, ...((!isNumeric || levels.length <= 12) && { tickvals: places, ticktext: levels.map((level) => short(String(level))) }) },
    yaxis: { title: { text: data.ratedUnit } },
  });
}

// A bot has one colour in every chart. Past the first few, its bars wait to be picked.
function drawFinishes() {
  const { bands, bot, share } = data.finishes;
  if (!bot.length) return;
  draw("finish-chart", bot.map((name, n) => {
    const rank = data.standings.bot.indexOf(name);
    return {
      type: "bar", x: bands, y: share[n], label: name, legendgroup: String(n), visible: n < PALETTE.length, hovertext: plain(name), hoverinfo: "text+y",
      marker: { color: colourAt(rank), pattern: { shape: markAt(PATTERNS, rank), fillmode: "overlay" } },
    };
  }), { height: 320, xaxis: { type: "category", title: { text: "place" } }, yaxis: { tickformat: ".0%" } });
}

function drawPlaces() {
  const rows = data.places, bots = data.standings.bot;
  if (!data.finishes.bot.length) return;
  const size = Math.max(4, Math.min(16, document.getElementById("places").clientWidth / new Set(rows.event).size - 4));
  draw("places", bots.map((bot, n) => {
    const own = range(rows.bot.length).filter((at) => rows.bot[at] === bot);
    return {
      x: own.map((at) => rows.event[at]), y: own.map((at) => rows.row[at]), label: bot, legendgroup: String(n), mode: "markers",
      marker: { symbol: markAt(Object.keys(SYMBOLS), n), size, color: colourAt(n), opacity: own.map((at) => (rows.prize[at] ? 1 : 0.35)) }, hoverinfo: "text",
      hovertext: own.map((at) => `${plain(bot)}<br>event ${rows.event[at]}, place ${rows.place[at]}${rows.tied[at] > 1 ? " (tied)" : ""}, ${rows.prize[at]} buy-ins`),
    };
  }).filter((trace) => trace.x.length), {
    height: 60 + 22 * Math.max(...rows.row),
    xaxis: { title: { text: "event" }, showgrid: false, zeroline: false, tickformat: "d" },
    yaxis: { title: { text: "place" }, autorange: "reversed", dtick: 1, showgrid: false, zeroline: false },
  });
}

drawRates();
drawFinishes();
drawPlaces();
drawTimeline();
data.sweeps.forEach(drawSweep);
