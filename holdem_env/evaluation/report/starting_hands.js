// The section on the first round of betting: a hand chart for each agent, position and action faced.

const FACED = { unopened: "Unopened", limp: "A limp", raise: "A raise", "re-raise": "A re-raise" };
const CHOICES = ["raise", "check or call", "fold"], COLOURS = ["var(--raise)", "var(--call)", "var(--fold)"];

// The cells and totals of one position and action faced, and what they count. The last cell is for hidden cards.
function spotFigures({ asked, cells }, hands) {
  const amounts = cells.map((cell) => (cell ? [...cell].reverse() : [0, 0, 0]));
  const shares = (parts) => parts.map((part) => part / sum(parts));
  const words = (parts) => shares(parts).map((share, i) => `${CHOICES[i]} ${percent(share)}`);
  const weight = (cell) => (asked ? { s: 4, o: 12 }[hands[cell]?.[2]] ?? 6 : 1);
  const totals = CHOICES.map((_, i) => sum(amounts.map((parts, cell) => parts[i] * weight(cell)))), hidden = sum(amounts.at(-1));
  let basis = `The totals count the ${counted(sum(totals), "decision")} made here. A hatched hand was not seen.`;
  if (hidden) basis += ` The cards were hidden in ${hidden.toLocaleString("en-US")} of them, which the chart leaves out, so it leans to hands that were played to the end.`;
  if (asked) basis = "The agent was asked about every hand in up to 12 spots, even hands that it would have folded earlier. The totals weight each hand by its combinations.";
  return { basis, totals: words(totals), cells: hands.map((name, cell) => {
    const parts = amounts[cell], seen = asked ? "" : ` (${counted(sum(parts), "decision")})`;
    return sum(parts) ? { name, shares: shares(parts), text: `${name}: ${words(parts).join(", ")}${seen}` } : { name, text: `${name}: not seen` };
  }) };
}

function startingHands(data) {
  const players = (data.charts ?? []).filter((own) => Object.keys(own.preflop).length);
  if (!players.length) return null;
  const state = { player: 0, position: "BTN", faced: "unopened" };
  const choices = el("div"), chart = el("div", { id: "chart", class: `of-${data.chart.columns}` }), legend = el("div", { id: "totals" });

  const buttons = (key, label, names, words) =>
    el("div", { class: "menu", role: "group", "aria-label": label }, label, el("div", { class: "tabs" }, names.map((name) =>
      el("button", { id: `${key}-${name}`, "aria-pressed": `${name === state[key]}`, onclick: () => {
        state[key] = name;
        draw();
        document.getElementById(`${key}-${name}`).focus({ preventScroll: true });
      } }, words?.[name] ?? name))));

  function draw() {
    const charts = players[state.player].preflop, positions = Object.keys(charts);
    if (!charts[state.position]) state.position = positions[0];
    const faced = Object.keys(FACED).filter((name) => charts[state.position][name]);
    if (!faced.includes(state.faced)) state.faced = faced[0];
    choices.replaceChildren(buttons("position", "Position", positions), buttons("faced", "Facing", faced, FACED));

    const { cells, totals, basis } = spotFigures(charts[state.position][state.faced], data.chart.hands);
    chart.replaceChildren(handChart(cells, COLOURS, data.chart.columns));
    const swatches = totals.map((text, i) => el("span", {}, el("i", { class: "swatch", style: `background:${COLOURS[i]}` }), text));
    legend.replaceChildren(el("div", { class: "legend" }, swatches), el("p", { class: "note" }, basis));
  }
  draw();
  const choice = menu("chart-agent", "Agent", players.map((own) => own.name), (index) => { state.player = index; draw(); });
  const left = (data.players ?? data.charts).length - data.charts.length;
  const note = `${data.chart.note}${left ? ` There was no room for the charts of ${counted(left, "more agent")}.` : ""}`;
  return section("ranges", data.chart.title, note, el("div", { class: "split" }, chart, el("div", { class: "side" }, choice, choices, legend)));
}
