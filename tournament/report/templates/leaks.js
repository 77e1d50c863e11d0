// The leaks of one bot at a time. A row is its value, hands, rate, half interval and the others' rate.
if (document.getElementById("leaks-data")) {
  const part = name => document.getElementById(`leaks-${name}`);
  const leaks = JSON.parse(part("data").textContent);
  const RANKS = [..."AKQJT98765432"];
  const TWO_CARDS = /^[2-9TJQKA]{2}[so]?$/;
  const SHADES = [0, 100, 400];  // The rates from which a cell is a shade darker.
  const STEPS = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]};

  const element = (tag, text, className = "") => make(tag, {className}, text);
  const whole = value => Math.round(value).toLocaleString("en-US");
  const rateText = (value, digits) => value === null ? "" : signed(value, digits);
  const intervalText = (rate, half) => half === null ? interval(null) : interval(rate - half, rate + half);

  const tableOf = ([head, ...rows]) => {
    const table = document.createElement("table"), body = table.createTBody();
    const cellsOf = (tag, row) => row.map((text, index) => element(tag, text, index ? "" : "text"));
    table.createTHead().insertRow().append(...cellsOf("th", head));
    for (const row of rows) body.insertRow().append(...cellsOf("td", row));
    return table;
  };

  const breakdown = (title, rows) => {
    const width = rows.some(row => row[4] !== null) ? 5 : 4;
    const cells = rows.map(([value, hands, rate, half, others]) =>
      [value, whole(hands), rateText(rate), intervalText(rate, half), rateText(others)]);
    return tableOf([[title, "hands", data.rateUnit, "95% interval", "the others"], ...cells].map(row => row.slice(0, width)));
  };

  const fillCell = (cell, name, row) => {
    cell.tabIndex = -1;
    cell.append(element("b", name));
    let words = `${name}: never dealt.`;
    if (row) {
      const [, hands, rate, half, others] = row;
      cell.append(element("span", rateText(rate, 0)), element("small", half === null ? "?" : `±${whole(half)}`));
      if (half !== null && Math.abs(rate) > half) {
        cell.className = `${rate > 0 ? "wins" : "loses"}-${SHADES.filter(least => Math.abs(rate) >= least).length}`;
      }
      words = `${name}: ${rateText(rate)} ${data.rateUnit} (${intervalText(rate, half)}) in ${whole(hands)} hand${hands === 1 ? "" : "s"}.`;
      if (others !== null) words += ` The others made ${rateText(others)} with it.`;
    }
    cell.title = words;
  };

  const grid = rows => {
    const byName = new Map(rows.map(row => [row[0], row]));
    const lowest = Math.max(...rows.map(([name]) => RANKS.indexOf(name[1])));  // A short deck has no deuces.
    const ranks = RANKS.slice(0, lowest + 1), table = document.createElement("table");
    table.setAttribute("role", "grid");
    table.setAttribute("aria-label", `${data.rateUnit} by starting hand`);
    ranks.forEach((first, down) => {
      const line = table.insertRow();
      ranks.forEach((second, across) => {
        const name = down === across ? first + second : down < across ? `${first}${second}s` : `${second}${first}o`;
        fillCell(line.insertCell(), name, byName.get(name));
      });
    });
    let current = table.rows[0].cells[0];
    const pick = cell => {
      current.tabIndex = -1;
      current = cell;
      current.tabIndex = 0;
      part("cell").textContent = cell.title;
    };
    pick(current);
    table.addEventListener("focusin", event => pick(event.target));
    table.addEventListener("keydown", event => {
      const step = STEPS[event.key];
      if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      table.rows[current.parentElement.rowIndex + step[0]]?.cells[current.cellIndex + step[1]]?.focus();
    });
    return table;
  };

  const spotsOf = bot => {
    if (bot.spots.length > 1) {
      const note = "The costliest spots, where it trails the other bots by more than luck explains.";
      return [element("p", note, "note"), make("div", {className: "scroll", tabIndex: 0}, tableOf(bot.spots))];
    }
    return bot.is_judged ? [element("p", "No spot stands out by more than luck explains.")] : [];
  };

  const show = bot => {
    const hands = bot.by.starting_hand ?? [], gridded = hands.filter(([name]) => TWO_CARDS.test(name));
    part("title").textContent = bot.name;
    part("spots").replaceChildren(...spotsOf(bot));
    part("hands").hidden = !gridded.length;
    part("grid").replaceChildren(...gridded.length ? [grid(gridded)] : []);
    const tables = [];
    for (const [by, title] of leaks.titles) {
      const rows = by === "starting_hand" ? hands.filter(row => !gridded.includes(row)) : bot.by[by] ?? [];
      const isCut = by === "opponent" && rows.length === leaks.most_opponents;
      if (rows.length) tables.push(breakdown(isCut ? `its ${rows.length} worst opponents` : title, rows));
    }
    part("tables").replaceChildren(...tables.map(table => make("div", {className: "scroll", tabIndex: 0}, table)));
  };

  part("pick").append(...leaks.bots.map(bot => new Option(bot.name)));
  part("pick").addEventListener("change", () => show(leaks.bots[part("pick").selectedIndex]));
  show(leaks.bots[0]);

  // "One bot" says whom it shows, so that it can lead here.
  const details = document.getElementById("bot-details");
  const addLink = () => {
    const index = leaks.bots.findIndex(bot => bot.name === details.dataset.bot);
    const onclick = () => {
      part("pick").selectedIndex = index;
      show(leaks.bots[index]);
    };
    if (index >= 0) details.firstChild.append(make("p", {}, make("a", {id: "bot-leaks", href: "#leaks", onclick}, "See where it wins and loses.")));
  };
  if (details) {
    details.addEventListener("shown", addLink);
    addLink();
  }
}
