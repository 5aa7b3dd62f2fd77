// A grid of hands to point at, tap, or walk through with the arrow keys. Each of `cells` has a `name`, a `text`
// to read out, and `shares` that split it by `colours` from the left; without shares it is hatched. A cell may have a
// `height` up to 1 that its colours fill, and a `figure` under its name. `onchoose` gets the index of a chosen cell.
function handChart(cells, colours, columns = 13, onchoose = null) {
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
    if (buttons[index]) onchoose?.(index);
  }
  const buttons = cells.map(({ name, text, shares, height = 1, figure }, index) => {
    const stops = shares?.flatMap((share, i) => (share ? `${colours[i]} 0 ${100 * sum(shares.slice(0, i + 1))}%` : []));
    return el("button", {
      class: !stops && "unseen", style: stops ? `background:linear-gradient(90deg,${stops}) bottom/100% ${100 * height}% no-repeat #fff` : null, tabindex: index ? -1 : 0,
      "aria-label": text, onfocus: () => mark(index), onmousemove: () => mark(index), onclick: () => choose(index),
    }, name, figure && el("small", {}, figure));
  });
  const onkeydown = onKeys({ ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }, (by) => choose(marked + by));
  return el("div", {}, el("div", { class: "chart", style: `--columns:${columns}`, onkeydown }, buttons), reading);
}
