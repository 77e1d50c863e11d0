const SUITS = { c: "♣", d: "♦", h: "♥", s: "♠" };
const byId = (id) => document.getElementById(id);

// Text goes in as text, never as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const card = ([name, isUp]) => element("span", `card ${name[1]} ${isUp ? "" : "down"}`, name === "??" ? "?" : name[0] + SUITS[name[1]]);
const chips = (count) => count.toLocaleString("en");

function startReplayer() {
  let hand, step;

  function show(wanted) {
    const last = hand.frames.length - 1;
    step = Math.max(0, Math.min(wanted, last));
    const frame = hand.frames[step];
    const seats = Object.assign([], ...hand.frames.slice(0, step + 1).map((each) => each.changes));
    byId("middle").replaceChildren(
      element("div", "", frame.pot === null ? "" : `Pot ${chips(frame.pot)}`),
      ...frame.board.map((name) => card([name, true])),
    );
    byId("seats").replaceChildren(...seats.map(([stack, bet, isGone, cards], seat) => {
      const won = hand.payouts[seat];
      const aside = step === last ? ` (${won > 0 ? "+" : ""}${chips(won)})` : bet ? `, bet ${chips(bet)}` : "";
      return element("div", `seat ${seat === frame.actor ? "acting" : ""} ${isGone ? "gone" : ""}`,
        element("strong", "", hand.names[seat]), seat === hand.button ? " (button)" : "",
        element("div", "chips", chips(stack) + aside), ...cards.map(card));
    }));
    const list = byId("steps");
    [...list.children].forEach((item, n) => item.classList.toggle("now", n === step));
    list.scrollTop = list.children[step].offsetTop - list.clientHeight / 2;
  }

  function choose() {
    hand = data.hands[byId("hand").selectedIndex];
    byId("steps").replaceChildren(...hand.frames.map((frame, n) => {
      const item = element("li", "", frame.text);
      if (frame.note) item.append(element("div", "remark", frame.note));
      item.onclick = () => show(n);
      return item;
    }));
    show(0);
  }

  byId("hand").append(...data.hands.map((each) => {
    const size = each.pot ? `pot ${chips(each.pot)}` : `${chips(Math.max(...each.payouts))} points`;
    return element("option", "", `${"hand" in each ? `Hand ${each.hand}, ` : ""}${each.game ? each.game + ", " : ""}${size}: ${each.names.join(", ")}`);
  }));
  byId("hand").onchange = choose;
  byId("first").onclick = () => show(0);
  byId("back").onclick = () => show(step - 1);
  byId("next").onclick = () => show(step + 1);
  byId("last").onclick = () => show(Infinity);
  addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move || event.altKey || event.target.matches(".scroll")) return;
    event.preventDefault();
    show(step + move);
  });
  choose();
}

if (data.hands.length) startReplayer();
