// The sections on where an exploiter's winnings come from, and on the agent's costliest spots.

const SHOWN_LINES = 8;

function splitOf(noun, parts) {
  const places = parts.filter((part) => !part.is_rest), others = places.slice(SHOWN_LINES);
  const longest = Math.max(...parts.map((part) => Math.abs(part.bb_per_100)), 1e-9);
  const row = (part) => el("div", { class: `leak${part.is_rest || part.is_noise ? " faint" : ""}` },
    el("span", {}, (part.words || part.name).replace(/^./, (letter) => letter.toUpperCase()), part.is_noise && " (noise)"),
    el("span", { class: "bar" }, el("i", { style: `width:${50 * Math.abs(part.bb_per_100) / longest}%;${part.bb_per_100 < 0 ? "right" : "left"}:50%` })),
    rate(part.bb_per_100, part.ci95));
  const total = signed(sum(others.map((part) => part.bb_per_100)));
  return el("div", { id: `by-${noun}` }, el("h3", {}, `By ${noun}`), places.slice(0, SHOWN_LINES).map(row),
    others.length > 0 && el("details", {}, el("summary", {}, `${counted(others.length, `other ${noun}`)}: ${total}`), others.map(row)),
    parts.filter((part) => part.is_rest).map(row));
}

function leaks({ leaks, unit }) {
  const splits = ["line", "street", "board"].filter((noun) => noun === "line" || leaks[`by_${noun}`].filter((part) => !part.is_rest).length > 1);
  return section("leaks", "Where the winnings come from", `${unit} per 100 hands. Each split adds up to the win rate. ${leaks.method}`,
    leaks.notes.map((note) => el("p", { class: "verdict" }, note)), splits.map((noun) => splitOf(noun, leaks[`by_${noun}`])));
}

function costliestSpots({ leaks }) {
  const holder = el("div", { id: "spot" });
  function show(index) {
    const spot = leaks.spots[index], held = Object.keys(spot.chart), hasTwoCards = leaks.hands.includes(held[0]);
    const chart = (title, who) => el("div", {}, el("h3", {}, title), handChart((hasTwoCards ? leaks.hands : held).map((name) => {
      const shares = spot.chart[name]?.[who];
      return { name, shares, text: `${name}: ${shares?.map((share, i) => `${CHOICES[i]} ${percent(share)}`).join(", ") ?? "not in the agent's range"}` };
    }), COLOURS, hasTwoCards ? 13 : 6));
    const facts = [spot.board && `Board ${spot.board.match(/../g).join(" ")}`, spot.history.length > 0 && `After ${spot.history.join(", ")}`,
      `Pot ${spot.pot.toLocaleString("en-US")}`, `Costs ${spot.cost_bb.toFixed(2)} bb each time`];
    holder.replaceChildren(el("p", { class: "move" }, `${spot.words}.`), el("p", { class: "note" }, facts.filter(Boolean).join(" · ")),
      grid(["", ...spot.moves], [["The agent", ...spot.agent.map(percent)], ["The solver", ...spot.solver.map(percent)]]),
      el("div", { class: "pair" }, chart("The agent", 0), chart("The solver", 1)),
      el("div", { class: "legend" }, CHOICES.map((text, i) => el("span", {}, el("i", { class: "swatch", style: `background:${COLOURS[i]}` }), text))));
  }
  show(0);
  const names = leaks.spots.map((spot, i) => `${i + 1}. ${spot.words}${spot.board && ` (${spot.board})`}`);
  return section("spots", "The costliest spots", "The solver's answer is for the holdings that the agent has there.", menu("leak-spot", "Spot", names, show), holder);
}
