// The section that steps through hands, whose frames come from storyboard.py.

const SUITS = { c: "♣", d: "♦", h: "♥", s: "♠" };

function cards(text) {
  return ((text ?? "").match(/../g) ?? []).map(([rank, suit]) =>
    SUITS[suit]
      ? el("span", { class: `card suit-${suit}` }, rank === "T" ? "10" : rank, el("small", {}, `${SUITS[suit]}\ufe0e`))
      : el("span", { class: "card back", title: "Unknown card" }));
}

function felt(hand, frame) {
  const count = hand.players.length;
  const seats = hand.players.map((name, seat) => {
    const angle = Math.PI / 2 + (2 * Math.PI * (seat + 1)) / count; // The button sits at the bottom.
    const style = `--x:${50 + 40 * Math.cos(angle)}%;--y:${50 + 38 * Math.sin(angle)}%`;
    const kinds = `seat${frame.out[seat] ? " out" : ""}${frame.seat === seat ? " due" : ""}`;
    return el("div", { class: kinds, style },
      el("div", { class: "cards" }, cards(hand.hole[seat])),
      el("div", { class: "plate", title: name }, nameOf(name), el("small", {}, `${hand.positions[seat]} · ${frame.stacks[seat]}`)),
      el("div", { class: "bet" }, frame.bets[seat] && el("span", { class: "chips" }, frame.bets[seat])));
  });
  const board = el("div", { class: "board" }, el("div", { class: "cards" }, cards(frame.board)), el("div", {}, `Pot ${frame.pot}`));
  return el("div", { class: `felt${count > 6 ? " crowded" : ""}` }, board, seats);
}

function strategy(frame) {
  return (frame.strategy ?? []).map(([move, chance]) =>
    el("div", { class: `option${move === frame.move ? " chosen" : ""}` },
      el("span", {}, move), el("span", { class: "track" }, el("i", { style: `width:${100 * chance}%` })), el("span", {}, percent(chance))));
}

function replayer(data) {
  let hand, step;
  const table = el("div"), story = el("div", { id: "story", "aria-live": "polite" }), counter = el("span", { id: "step" });
  const button = (id, label, text, target) => el("button", { id, "aria-label": label, title: label, onclick: () => go(target()) }, text);
  const buttons = [
    button("first", "First step", "«", () => 0), button("previous", "Previous step", "‹", () => step - 1),
    button("next", "Next step", "›", () => step + 1), button("last", "Last step", "»", () => Infinity),
  ];
  function go(target) {
    step = Math.max(0, Math.min(target, hand.frames.length - 1));
    const frame = hand.frames[step];
    table.replaceChildren(felt(hand, frame));
    counter.textContent = `${step + 1} of ${hand.frames.length}`;
    story.replaceChildren(el("div", {},
      el("p", { class: "move" }, isGiven(frame.seat) && [nameOf(hand.players[frame.seat]), ` (${hand.positions[frame.seat]}) `], frame.text),
      frame.lines.map(([seats, text]) => el("p", { class: "verdict" }, namesOf(seats.map((seat) => hand.players[seat])), ` ${text}.`)),
      frame.comment && el("p", { class: "note" }, el("bdi", {}, frame.comment)), strategy(frame),
      hand.source && el("p", { class: "note" }, el("bdi", {}, hand.source))));
  }
  const handMenu = el("div"), names = [...new Set(data.hands.flatMap((one) => one.players))].sort();
  const handsOf = (name) => data.hands.filter((one) => name === undefined || one.players.includes(name));
  function list(name) {
    const hands = handsOf(name), open = (index) => { hand = hands[index]; go(0); };
    const labels = hands.map((one) => `${one.kind === "largest" ? "Large" : "Typical"}: pot ${one.pot}${one.winners.length ? " to " : ""}${one.winners.map((seat) => one.players[seat]).join(", ")}`);
    handMenu.replaceChildren(menu("hand", "Hand", labels, open));
    open(0);
  }
  list();
  const players = menu("hand-player", "Player", ["Everyone", ...names.map((name) => `${name}, ${counted(handsOf(name).length, "hand")}`)], (index) => list(names[index - 1]));
  const side = el("div", { class: "side" }, players, handMenu, el("div", { class: "tabs steps" }, buttons, counter), story);
  const sample = data.hands.length < data.hands_in_all ? `This is a sample: ${data.hands.length} of the ${counted(data.hands_in_all, "hand")}, with large pots favoured. ` : "";
  const onkeydown = onKeys({ ArrowLeft: -1, ArrowRight: 1 }, (by) => go(step + by));
  return section("replayer", "Hands", `${sample}Step with the buttons, or click the table and use the arrow keys.`,
    el("div", { class: "split", tabindex: 0, role: "group", "aria-label": "Replayer", onkeydown }, table, side));
}
