const FACED = { unopened: "Unopened", limp: "A limp", raise: "A raise", "re-raise": "A re-raise" };
const CHOICES = ["fold", "check or call", "raise"];

function ranges(data) {
  const players = (data.charts ?? data.players).filter((own) => own.preflop && Object.keys(own.preflop).length);
  if (!players.length) return null;
  const state = { player: 0, position: "BTN", faced: "unopened" };
  const choices = el("div"), chart = el("div", { id: "chart" }), legend = el("div", { class: "legend" });
  const reading = el("p", { class: "note", "aria-live": "polite" });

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

    const totals = [0, 0, 0];
    chart.replaceChildren(...charts[state.position][state.faced].map((shares, cell) => {
      const hand = data.starting_hands[cell], combinations = { s: 4, o: 12 }[hand[2]] ?? 6;
      const title = `${hand}: ${shares ? shares.map((share, i) => `${CHOICES[i]} ${percent(share)}`).join(", ") : "not seen"}`;
      const tell = () => (reading.textContent = title);
      if (shares) shares.forEach((share, i) => (totals[i] += share * combinations));
      const style = shares ? `--raises:${100 * shares[2]}%;--stays:${100 * (shares[1] + shares[2])}%` : null;
      return el("div", { class: shares ? "seen" : "unseen", style, title, onclick: tell, onmouseenter: tell }, hand);
    }));
    const all = totals[0] + totals[1] + totals[2];
    legend.replaceChildren(...[2, 1, 0].map((i) => el("span", {}, el("i", { class: `choice-${i}` }), `${CHOICES[i]} ${percent(totals[i] / all)}`)));
    reading.textContent = "Point at a hand for its figures. A hatched one was not seen.";
  }
  draw();
  const choice = menu("chart-agent", "Agent", players.map((own) => own.name), (index) => { state.player = index; draw(); });
  const left = data.players.filter((own) => !own.preflop).length;
  const note = `Suited hands lie above the diagonal.${left ? ` There was no room for the charts of ${left} more agents.` : ""}`;
  return section("ranges", "Starting hands", note, el("div", { class: "split" }, chart, el("div", { class: "side" }, choice, choices, legend, reading)));
}
