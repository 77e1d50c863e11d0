// The list of contents, the meanings of the columns, and printing.
{
  const PRINTED_WIDTH = 660;  // In pixels. It fits both A4 and letter paper.
  const all = (selector) => [...document.querySelectorAll(selector)];

  document.querySelector("nav").append(...all("section:not(#answer) > h2").map((heading, n) => {
    heading.parentElement.id ||= `section-${n}`;
    return make("a", { href: `#${heading.parentElement.id}` }, heading.textContent);
  }));

  const meanings = new Map(all("#terms dt").map((term) => [term.textContent, term.nextSibling.textContent]));
  for (const head of all("th:not([title], [scope=row])")) head.title = meanings.get(head.textContent) ?? "";

  let closed = [];
  addEventListener("beforeprint", () => {
    closed = all("details:not([open])");
    for (const each of closed) each.open = true;
    for (const chart of all(".js-plotly-plot")) Plotly.relayout(chart, { width: PRINTED_WIDTH });
  });
  addEventListener("afterprint", () => {
    for (const each of closed) each.open = false;
    for (const chart of all(".js-plotly-plot")) Plotly.relayout(chart, { width: null });
  });
}
