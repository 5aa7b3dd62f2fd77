// A grid of hands to point at, tap, or walk through with the arrow keys. Each of `cells` has a `name`, a `text`
// to read out, and `shares` that split it by `colours` from the left; without shares it is hatched.
function handChart(cells, colours, columns = 13) {
  const reading = el("p", { class: "reading", "aria-live": "polite" }, "Point at a hand or tap it for its figures.");
  let marked = 0;
  function mark(index) {
    fill(buttons[marked], { tabindex: -1, "aria-current": "false" }, []);
    fill(buttons[(marked = index)], { tabindex: 0, "aria-current": "true" }, []);
    reading.textContent = cells[index].text;
  }
  function choose(index) {
    buttons[index]?.focus({ preventScroll: true });
    buttons[index]?.scrollIntoView({ block: "nearest" });
  }
  const buttons = cells.map(({ name, text, shares }, index) => {
    const stops = shares?.flatMap((share, i) => (share ? `${colours[i]} 0 ${100 * sum(shares.slice(0, i + 1))}%` : []));
    return el("button", {
      class: !stops && "unseen", style: stops ? `background:linear-gradient(90deg,${stops})` : null, tabindex: index ? -1 : 0,
      "aria-label": text, onfocus: () => mark(index), onmousemove: () => mark(index), onclick: () => choose(index),
    }, name);
  });
  const onkeydown = onKeys({ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }, (by) => choose(marked + by));
  return el("div", {}, el("div", { class: "chart", style: `--columns:${columns}`, onkeydown }, buttons), reading);
}
