const SUITS = { c: "♣", d: "♦", h: "♥", s: "♠" };
const byId = (id) => document.getElementById(id);

// Text goes in as text, never as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function startReplayer() {
  const ROWS = [[0, 3], [3, 8], [8, 13]];
  const chips = (count) => count.toLocaleString("en");
  const label = (text) => element("div", "label", text);
  let hand, step;

  function card([name, isUp, isWild]) {
    const classes = `card ${name[1]} ${isUp ? "" : "down"} ${isWild ? "wild" : ""}`;
    const made = element("span", classes, name === "??" ? "?" : name[0] + SUITS[name[1]]);
    if (isWild) made.title = "Wild";
    return made;
  }

  // Set rows have a label each, and then one for any special hand.
  function holding(cards, labels) {
    if (!hand.hasRows || !labels.length) return [...cards.map(card), ...labels.map(label)];
    const rows = ROWS.map((part, n) => element("div", "card-row", ...cards.slice(...part).map(card), label(labels[n])));
    return [...rows, element("div", "special", labels[ROWS.length])];
  }

  function seatBox([stack, bet, gone, cards, labels], seat) {
    const won = hand.payouts[seat];
    // A game without a pot has only points, which are the result already.
    const result = step === hand.frames.length - 1 && hand.pot ? ` (${won > 0 ? "+" : ""}${chips(won)})` : "";
    const aside = (result || (bet ? `, bet ${chips(bet)}` : "")) + (gone ? `, ${gone}` : "");
    return element("div", `seat ${seat === hand.frames[step].actor ? "acting" : ""} ${gone ? "gone" : ""}`,
      element("strong", "", hand.names[seat]), seat === hand.button ? " (button)" : "",
      element("div", "chips", chips(stack) + aside), ...holding(cards, labels));
  }

  function told(frame, lines = [frame.text]) {
    return [
      ...(frame.skipped ? [element("div", "remark", `After ${chips(frame.skipped)} steps that are left out:`)] : []),
      ...lines.map((line) => element("div", "", line)),
      ...(frame.marks ?? []).map((mark) => element("div", "mark", mark)),
      ...(frame.note ? [element("div", "remark", frame.note)] : []),
    ];
  }

  function show(wanted) {
    const last = hand.frames.length - 1;
    step = Math.max(0, Math.min(wanted, last));
    const frame = hand.frames[step];
    const seats = Object.assign([], ...hand.frames.slice(0, step + 1).map((each) => each.changes));
    byId("middle").classList.toggle("unused", frame.pot === null);
    byId("middle").replaceChildren(element("div", "", frame.pot ? `Pot ${chips(frame.pot)}` : "\u00a0"), ...frame.board.map(card));
    byId("seats").replaceChildren(...seats.map(seatBox));
    const payouts = step === last ? hand.frames.flatMap((each) => each.payouts ?? []) : [];
    byId("told").replaceChildren(...told(frame, payouts.length ? payouts : undefined));
    byId("step-count").textContent = `${step + 1} of ${last + 1}`;
    const list = byId("steps");
    [...list.children].forEach((item, n) => item.classList.toggle("now", n === step));
    list.scrollTop = list.children[step].offsetTop - list.clientHeight / 3;
  }

  function choose() {
    hand = data.hands[byId("hand").value];
    byId("replayer-title").textContent = hand.group;
    byId("seats").classList.toggle("with-rows", hand.hasRows);
    byId("steps").replaceChildren(...hand.frames.map((frame, n) => {
      const item = element("li", "", ...told(frame));
      item.onclick = () => show(n);
      return item;
    }));
    show(0);
  }

  // A link names a hand, and may name one of its marked events.
  function follow(hash) {
    const [, number, event] = hash.match(/^#hand-(\d+)(?:-(\d+))?$/) ?? [];
    const index = data.hands.findIndex((each) => number !== undefined && each.hand === Number(number));
    if (index < 0) return;
    byId("hand").value = index;
    choose();
    show(hand.frames.findIndex((frame) => frame.marks && (event === undefined || frame.event === Number(event))));
    byId("replayer").focus({ preventScroll: true });
    byId("replayer").scrollIntoView();
  }

  const groups = new Map();
  data.hands.forEach((each, index) => {
    if (!groups.has(each.group)) groups.set(each.group, Object.assign(element("optgroup", ""), { label: each.group }));
    const size = each.pot ? `pot ${chips(each.pot)}` : `${chips(Math.max(...each.payouts))} points`;
    const text = `${"hand" in each ? `Hand ${each.hand}, ` : ""}${each.game ? each.game + ", " : ""}${size}: ${each.names.join(", ")}`;
    groups.get(each.group).append(new Option(text, index));
  });
  byId("hand").append(...groups.values());
  byId("hand").onchange = choose;
  byId("first").onclick = () => show(0);
  byId("back").onclick = () => show(step - 1);
  byId("next").onclick = () => show(step + 1);
  byId("last").onclick = () => show(Infinity);
  byId("replayer").addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(step + move);
  });
  addEventListener("hashchange", () => follow(location.hash));
  // A link that is followed twice changes no address.
  addEventListener("click", (event) => event.target.closest?.("a")?.hash === location.hash && follow(location.hash));
  choose();
  follow(location.hash);
}

if (data.hands.length) startReplayer();
