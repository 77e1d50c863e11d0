// One bot's opponents, play and faults. It is found by a search, from a list, or by its name in the standings.
function startOneBot() {
  const VERDICTS = { b: "better", w: "worse", e: "equivalent", u: "undecided" };
  const bots = data.standings.bot, standings = document.getElementById("standings");
  const [search, picker, rate, details] = ["search", "pick", "rate", "details"].map((part) => document.getElementById(`bot-${part}`));
  const scrolling = (table, ariaLabel) => make("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel }, table);

  function opponents(n) {
    const list = data.opponents.lists[n];
    if (!list) return [];
    let isDoubted = false;
    const rows = list.text.split(";").map((text) => {
      const [opponent, won, low, high, hands, letter] = text.split(" "), verdict = VERDICTS[letter];
      isDoubted ||= verdict === "undecided" && (+low > 0 || +high < 0);
      return make("tr", {},
        make("td", { className: "text name" }, data.opponents.names[opponent]),
        ...[signed(+won), interval(+low, +high), (+hands).toLocaleString("en")].map((cell) => make("td", {}, cell)),
        make("td", { className: `text ${verdict}` }, verdict));
    });
    const heads = ["opponent", data.rateUnit, "95% interval", data.over, "verdict"].map((head, at) => make("th", { scope: "col", className: at % 4 ? "" : "text" }, head));
    const left = list.of - rows.length;
    return [
      make("h3", {}, "Its results by opponent, the worst first"),
      scrolling(make("table", { id: "bot-opponents" }, make("thead", {}, make("tr", {}, ...heads)), make("tbody", {}, ...rows)), "Opponents"),
      ...(isDoubted ? [make("p", { className: "note" }, "A verdict allows for all the matchups at once, so it can be undecided where the interval leaves out 0.")] : []),
      ...(left ? [make("p", { className: "note" }, `${left.toLocaleString("en")} in the middle are left out.`)] : []),
    ];
  }

  function ownRow(id, title, n) {
    const table = document.getElementById(id);
    const row = table && [...table.tBodies[0].rows].find((each) => each.cells[0].textContent === bots[n]);
    if (!row) return [];
    const figures = [...row.cells].slice(1).map((cell, at) => make("div", {}, make("dt", {}, table.rows[0].cells[at + 1].textContent), make("dd", {}, cell.textContent)));
    return [make("h3", {}, title), make("dl", { id: `bot-${id}`, className: "figures" }, ...figures)];
  }

  function faults(n) {
    const [number, sentence] = data.faults[n] ?? [null, "None."];
    const link = document.getElementById(`faults-${number}`) ? [" ", make("a", { href: `#faults-${number}` }, "See each error.")] : [];
    return [make("h3", {}, "Its faults"), make("p", { id: "bot-faults" }, sentence, ...link)];
  }

  function show() {
    if (!picker.value) {
      rate.textContent = "No name has that in it.";
      return details.replaceChildren();
    }
    const n = +picker.value, [rank, , own, ends] = [...standings.tBodies[0].rows[n].cells].map((cell) => cell.textContent);
    rate.replaceChildren(make("strong", {}, bots[n]), ` is ranked ${rank} of ${bots.length}${own && `, at ${own} ${data.rateUnit}`} (${ends}).`);
    const list = opponents(n);
    details.className = list.length ? "pair" : "";
    details.replaceChildren(make("div", {}, ...list), make("div", {}, ...ownRow("play", "Its play", n), ...ownRow("positions", `Its ${data.rateUnit} by position`, n), ...faults(n)));
    details.dataset.bot = bots[n];
    details.dispatchEvent(new Event("shown"));
  }

  // A whole name comes before the longer ones that have it in them.
  function filter() {
    const wanted = search.value.trim().toLowerCase();
    const found = range(bots.length).filter((n) => bots[n].toLowerCase().includes(wanted));
    picker.replaceChildren(...found.map((n) => new Option(`${n + 1}. ${bots[n]}`, n, false, bots[n].toLowerCase() === wanted)));
    show();
  }

  // These links are for a pointer. By keyboard, hundreds of them would stand before the search.
  [...standings.tBodies[0].rows].forEach((row, n) => {
    const onclick = () => {
      search.value = "";
      filter();
      picker.value = n;
      show();
    };
    row.cells[1].append(make("a", { href: "#bot", tabIndex: -1, onclick }, ...row.cells[1].childNodes));
  });
  search.oninput = filter;
  picker.onchange = show;
  filter();
}

if (document.getElementById("bot")) startOneBot();
