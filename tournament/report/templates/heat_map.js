// The matchups as a table, so that every cell has its number, and the names stay in view.
function drawHeatMap() {
  const { bots, opponents, cells } = data.heatMap, PRINTED_COLUMNS = 11;
  const sizes = cells.rate.map(Math.abs).sort((a, b) => a - b);
  const most = sizes.at(-1) || 1, usual = sizes[Math.floor(sizes.length / 2)] || most;

  // The scale reaches the largest rate. It is logarithmic past the usual one, so that a few huge wins do not wash out the rest.
  function paint(cell, rate) {
    const depth = Math.asinh(Math.abs(rate) / usual) / Math.asinh(most / usual);
    const colour = (rate < 0 ? [165, 15, 21] : [8, 69, 148]).map((end) => Math.round(250 + (end - 250) * depth));
    const [red, green, blue] = colour.map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    // At this luminance, black and white have the same contrast, of 4.58.
    const isLight = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179;
    cell.style.cssText = `background: rgb(${colour}); color: ${isLight ? "black" : "white"}`;
    return cell;
  }

  const digits = (rate) => (Math.abs(rate) < 100 ? 1 : 0);
  const found = bots.map(() => []);
  cells.row.forEach((row, n) => { found[row][cells.column[n]] = n; });

  function cell(row, column) {
    const n = found[row][column];
    if (n === undefined) return make("td", {});
    const rate = cells.rate[n], title = `${bots[row]} v ${opponents[column]}: ${signed(rate)} (${interval(cells.ci_low[n], cells.ci_high[n])})`;
    return paint(make("td", { title }, signed(rate, digits(rate)) + (cells.sure[n] ? "" : "?")), rate);
  }

  function table(columns) {
    const className = opponents.some((name) => name.length > 8) ? "upright" : "";
    const heads = columns.map((n) => make("th", { scope: "col", title: opponents[n] }, make("span", { className }, clipped(opponents[n], 44))));
    const rows = bots.map((bot, row) => make("tr", {},
      make("th", { scope: "row", className: "text narrow" }, make("span", {}, bot)), ...columns.map((column) => cell(row, column))));
    return make("table", {}, make("thead", {}, make("tr", {}, make("th", {}), ...heads)), make("tbody", {}, ...rows));
  }

  // Paper does not scroll, so there the columns go into several tables.
  function show(width) {
    const all = range(opponents.length);
    const tables = all.filter((n) => n % width === 0).map((n) => table(all.slice(n, n + width)));
    document.getElementById("heat-map").replaceChildren(...tables);
  }

  const steps = range(7).map((n) => usual * Math.sinh((n / 3 - 1) * Math.asinh(most / usual)));
  document.getElementById("heat-scale").append(...steps.map((rate) => paint(make("span", {}, rate ? signed(rate, digits(rate)) : "0"), rate)));
  show(opponents.length);
  addEventListener("beforeprint", () => show(PRINTED_COLUMNS));
  addEventListener("afterprint", () => show(opponents.length));
}

if (data.heatMap.bots.length) drawHeatMap();
