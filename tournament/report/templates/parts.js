// What the page's scripts share.
const range = (length) => [...Array(length).keys()];
const signed = (rate, digits = 1) => (rate < 0 ? "" : "+") + rate.toFixed(digits).replace(/\B(?=(\d{3})+(\.|$))/g, ",");
const interval = (low, high) => (Number.isFinite(low) ? `${signed(low)} to ${signed(high)}` : `too few ${data.counts}`);

// Text goes in as text, never as markup.
function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Grid members differ at the end of their names, so it is the middle that goes.
function clipped(name, most) {
  const letters = [...name], tail = Math.ceil(most * 0.7);
  return letters.length <= most ? name : letters.slice(0, most - tail - 1).join("") + "…" + letters.slice(-tail).join("");
}
