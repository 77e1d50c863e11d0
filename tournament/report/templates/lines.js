// A rate over versions or training steps. The first few lines are drawn together, or any one alone.
function drawLines(id, lines, xaxis, unit) {
  if (!lines.length) return;
  const picker = document.getElementById(`${id}-pick`), together = innerWidth < 600 ? 4 : 6;
  const show = (chosen) => {
    const traces = chosen.flatMap((line, n) => {
      const color = colourAt(n), isLong = line.x.length > 30, shared = { legendgroup: String(n) };
      // Versions of several bots stand side by side, so that their bars do not hide each other.
      const x = line.x.map((each) => each + (xaxis.tickformat === "d" ? 0.05 * (n - (chosen.length - 1) / 2) : 0));
      const known = range(x.length).filter((at) => line.ci_low[at] !== null && line.ci_high[at] !== null);
      const back = [...known].reverse();
      const band = {
        ...shared, x: [...known, ...back].map((at) => x[at]), y: [...known.map((at) => line.ci_high[at]), ...back.map((at) => line.ci_low[at])],
        mode: "lines", fill: "toself", fillcolor: color + "30", line: { width: 0 }, hoverinfo: "skip",
      };
      const points = {
        ...shared, x, y: line.rate, label: line.name, mode: isLong ? "lines" : "lines+markers", line: { color, width: 2 },
        hovertext: readings(line, unit), hoverinfo: "text", ...(!isLong && { error_y: bars(line, color) }),
      };
      return isLong ? [band, points] : [points];
    });
    const most = Math.max(...chosen.flatMap((line) => line.x));
    draw(id, traces, { xaxis: { zeroline: false, ...xaxis, ...(xaxis.tickformat === "d" && { dtick: Math.ceil(most / 10) }) }, yaxis: { title: { text: unit } } });
    for (const row of document.querySelectorAll(`#${id}-table tbody tr`)) {
      row.hidden = picker.selectedIndex > 0 && row.cells[0].textContent !== chosen[0].name;
    }
  };
  const byName = [...lines].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  picker.append(new Option(lines.length > together ? `The best ${together} of ${lines.length}` : "All"), ...byName.map((line) => new Option(line.name)));
  picker.parentElement.style.display = lines.length > 1 ? "" : "none";
  picker.onchange = () => show(picker.selectedIndex > 0 ? [byName[picker.selectedIndex - 1]] : lines.slice(0, together));
  picker.onchange();
}

drawLines("versions", data.versions, { title: { text: "version" }, tickformat: "d" }, data.rateUnit);
drawLines("training", data.training, { title: { text: "training step" } }, data.ratedUnit);
