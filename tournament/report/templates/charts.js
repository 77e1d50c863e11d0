const COLOURS = ["#1f77b4", "#ff7f0e", "#2ca02c", "#d62728", "#9467bd", "#8c564b", "#e377c2", "#17becf"];
const LABELLED_BOTS = 30;  // Past this, a heat map has no room for names.

// Plotly reads tags in its text.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const signed = (rate, digits = 1) => (rate > 0 ? "+" : "") + rate.toFixed(digits);
const range = (length) => [...Array(length).keys()];

// Grid members differ at the end of their names, so it is the middle that goes.
function short(name, most = innerWidth < 600 ? 16 : 30) {
  const letters = [...name], tail = Math.ceil(most * 0.7);
  return plain(letters.length <= most ? name : letters.slice(0, most - tail - 1).join("") + "…" + letters.slice(-tail).join(""));
}

// Ranks, if the names that fit would not tell the bots apart.
function labels(names, most) {
  const texts = names.map((name) => short(name, most));
  return new Set(texts).size === names.length ? texts : names.map((_, n) => `#${n + 1}`);
}

function draw(id, traces, layout) {
  const axis = (own) => ({ automargin: true, gridcolor: "#eceff3", zerolinecolor: "#9aa3b0", fixedrange: innerWidth < 600, ...own });
  Plotly.newPlot(id, traces, {
    height: 380,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    font: { family: "system-ui, sans-serif", size: 12 },
    showlegend: false,
    hovermode: "closest",
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
  }, { responsive: true, displayModeBar: false });
}

const halves = (rows) => rows.rate.map((rate, n) => (rows.ci_high[n] === null ? null : rows.ci_high[n] - rate));
const reading = (name, rate, half) => `${plain(name)}<br>${signed(rate ?? 0)} ${data.rateUnit}` + (half === null ? `, too few ${data.counts}` : ` ± ${half.toFixed(1)}`);
const readings = (rows) => halves(rows).map((half, n) => reading(rows.bot[n], rows.rate[n], half));
const bars = (rows, color) => ({ array: halves(rows), color, thickness: 1.5, width: 3 });

function drawRates() {
  const rows = data.standings, places = range(rows.bot.length);
  draw("rates", [{
    x: rows.rate, y: places, mode: "markers", marker: { size: 7, color: COLOURS[0] },
    error_x: bars(rows, COLOURS[0]), hovertext: readings(rows), hoverinfo: "text",
  }], {
    height: 50 + Math.max(places.length * (places.length > 14 ? 18 : 31), 80),
    xaxis: { side: "top", title: { text: data.rateUnit, standoff: 4 } },
    yaxis: { tickvals: places, ticktext: labels(rows.bot, innerWidth < 600 ? 20 : 50), range: [places.length - 0.5, -0.5], zeroline: false },
  });
}

function drawHeatMap() {
  const { bots, opponents, cells } = data.heatMap;
  if (!bots.length) return;
  const grid = (value) => {
    const rows = bots.map(() => opponents.map(() => null));
    cells.row.forEach((row, n) => { rows[row][cells.column[n]] = value(n); });
    return rows;
  };
  const axis = (names, more) => ({
    showgrid: false, zeroline: false, ...more,
    ...(names.length <= LABELLED_BOTS ? { tickvals: range(names.length).map((n) => n + 1), ticktext: labels(names) } : { title: { text: "rank" } }),
  });
  // A few huge wins must not wash out the rest.
  const sizes = cells.rate.map(Math.abs).sort((a, b) => a - b);
  const reach = sizes[Math.floor(sizes.length * 0.85)] || 1;
  const hasRoom = bots.length <= 14 && document.getElementById("heat-map").clientWidth / (opponents.length + 2) >= 34;
  draw("heat-map", [{
    type: "heatmap", x0: 1, y0: 1, z: grid((n) => cells.rate[n]), zmin: -reach, zmax: reach,
    colorscale: [[0, "#e8796b"], [0.5, "#f7f7f7"], [1, "#5fa2dd"]], showscale: !hasRoom, colorbar: { thickness: 10 },
    xgap: +hasRoom, ygap: +hasRoom, hoverongaps: false, hoverinfo: "text",
    hovertext: grid((n) => reading(`${bots[cells.row[n]]} v ${opponents[cells.column[n]]}`, cells.rate[n], cells.half[n])),
    ...(hasRoom && {
      text: grid((n) => signed(cells.rate[n], reach < 100 ? 1 : 0) + (cells.sure[n] ? "" : "?")).map((row) => row.map((text) => text ?? "")),
      texttemplate: "%{text}", textfont: { color: "#1c2330" },
    }),
  }], {
    height: Math.min(560, Math.max(380, 18 * bots.length)),
    xaxis: axis(opponents, { side: "top" }), yaxis: axis(bots, { autorange: "reversed" }),
  });
}

function drawTimeline() {
  const legend = labels(data.timeline.map((line) => line.bot), 44);
  const traces = data.timeline.flatMap((line, n) => {
    const color = COLOURS[n % COLOURS.length];
    const shared = { mode: "lines", legendgroup: String(n), visible: n < COLOURS.length || "legendonly" };
    const known = range(line.won.length).filter((at) => line.band[at] !== null);
    const hands = known.map((at) => line.hands[at]);
    const edge = (side) => known.map((at) => line.won[at] + side * line.band[at]);
    return [
      { ...shared, x: [...hands, ...[...hands].reverse()], y: [...edge(1), ...edge(-1).reverse()], fill: "toself", fillcolor: color + "30", line: { width: 0 }, showlegend: false, hoverinfo: "skip" },
      { ...shared, x: line.hands, y: line.won, name: legend[n], line: { color, width: 2 } },
    ];
  });
  draw("timeline", traces, {
    ...LEGEND, height: data.timeline.length > 8 ? 480 : 380,
    xaxis: { title: { text: data.over } }, yaxis: { title: { text: data.unit } },
  });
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
    { x, y: sweep.rate, mode: "markers", marker: { size: 5, color: COLOURS[0] }, error_y: { ...bars(sweep, COLOURS[0] + "50"), width: 0 }, hovertext: readings(sweep), hoverinfo: "text" },
    { x: places, y: members.map((group) => group.reduce((sum, n) => sum + sweep.rate[n], 0) / group.length), mode: "lines", line: { color: COLOURS[1] }, hoverinfo: "y" },
  ], {
    height: 320,
    xaxis: { title: { text: plain(sweep.setting) }, zeroline: false, ...((!isNumeric || levels.length <= 12) && { tickvals: places, ticktext: levels.map((level) => short(String(level))) }) },
    yaxis: { title: { text: data.rateUnit } },
  });
}

// A bot has one colour in every chart. Past the first few, a line waits to be picked.
const colourOf = (bot) => COLOURS[data.standings.bot.indexOf(bot) % COLOURS.length];
const LEGEND = { showlegend: true, legend: { orientation: "h", y: 1.02, yanchor: "bottom", maxheight: 90 } };

function drawFinishes() {
  const { bands, bot, share } = data.finishes;
  if (!bot.length) return;
  const names = labels(bot, 44);
  draw("finish-chart", bot.map((name, n) => ({
    type: "bar", x: bands, y: share[n], name: names[n], marker: { color: colourOf(name) }, visible: n < COLOURS.length || "legendonly",
  })), { ...LEGEND, height: 320, xaxis: { type: "category", title: { text: "place" } }, yaxis: { tickformat: ".0%" } });
}

function drawPlaces() {
  const rows = data.places, bots = data.standings.bot, names = labels(bots, 44);
  if (!data.finishes.bot.length) return;
  const size = Math.max(4, Math.min(16, document.getElementById("places").clientWidth / new Set(rows.event).size - 4));
  draw("places", bots.map((bot, n) => {
    const own = range(rows.bot.length).filter((at) => rows.bot[at] === bot);
    return {
      x: own.map((at) => rows.event[at]), y: own.map((at) => rows.row[at]), name: names[n], mode: "markers",
      marker: { symbol: "square", size, color: colourOf(bot), opacity: own.map((at) => (rows.prize[at] ? 1 : 0.35)) }, hoverinfo: "text",
      hovertext: own.map((at) => `${plain(bot)}<br>event ${rows.event[at]}, place ${rows.place[at]}${rows.tied[at] > 1 ? " (tied)" : ""}, ${rows.prize[at]} buy-ins`),
    };
  }), {
    ...LEGEND, height: 110 + 22 * Math.max(...rows.row),
    xaxis: { title: { text: "event" }, showgrid: false, zeroline: false, tickformat: "d" },
    yaxis: { title: { text: "place" }, autorange: "reversed", dtick: 1, showgrid: false, zeroline: false },
  });
}

drawRates();
drawFinishes();
drawPlaces();
drawHeatMap();
drawTimeline();
data.sweeps.forEach(drawSweep);
