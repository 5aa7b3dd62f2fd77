// The sections of a solution: its figures, and a walk through the nodes that solution_tree.py found room for.

const PLAYERS = ["First player", "Second player"], VIEWS = ["Strategy", "Values", "Range"];
const ENDINGS = { fold: "The hand ends with a fold.", showdown: "The hand ends in a showdown.", "all-in": "All the chips are in, and the board runs out." };

const chips = (figure, decimals) => (Number.isFinite(figure)
  ? figure.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay: "negative" }) : "–");

function solutionFigures({ solution, tree }) {
  const interval = isGiven(solution.ci95) && el("small", {}, ` ± ${chips(solution.ci95, 2)}`);
  const meaning = tree.is_subgame ? "A value is the chips that come back, less what the player bets from the start, so the two sum to the pot."
    : "A value is the chips that the player wins. In the tree, values count from each node on, so chips already paid are not taken off.";
  return section("solution", "Values", `${meaning}${tree.sample.length ? " These are means over the sample of boards." : ""}`,
    grid(["Player", "Value", "With a best response"], PLAYERS.map((name, player) =>
      [name, [chips(solution.values[player], 4), interval], chips(solution.best_response_values[player], 4)])));
}

// By player, each holding that can be here, with its figures. `share` is its weight times that of its opponents.
async function holdingsAt(tree, node, held) {
  const packed = Uint8Array.from(atob(node.rows), (letter) => letter.charCodeAt(0));
  const planes = new Uint8Array(await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
  const floats = new Float32Array(planes.map((_, i) => planes[(i % 4) * (planes.length / 4) + (i >> 2)]).buffer);
  let read = 0;
  const row = (player) => floats.subarray(read, (read += held[player].length));
  const own = [0, 1].map((player) => [row(player), row(player)]);
  const [strategy, worth] = [0, 1].map(() => (node.moves ?? []).map(() => row(node.player)));
  const players = own.map(([weights, values], player) => held[player].map((holding, i) => ({
    name: tree.holdings[holding], cell: tree.cell_of[holding], weight: weights[i], value: values[i],
    strategy: player === node.player && strategy.map((move) => move[i]), worth: player === node.player && worth.map((move) => move[i]),
  })).filter(({ name }) => !shareACard(name, node.board)));
  for (const [player, holdings] of players.entries()) {
    const others = players[1 - player], all = sum(others.map(({ weight }) => weight)), holding = {};
    for (const { name, weight } of others) for (const part of new Set([name, ...name.match(/../g)])) holding[part] = (holding[part] ?? 0) + weight;
    for (const one of holdings) {
      const parts = one.name.match(/../g), blocked = sum(parts.map((card) => holding[card] ?? 0)) - (parts.length - 1) * (holding[one.name] ?? 0);
      one.share = one.weight * Math.max(all - blocked, 0);
    }
  }
  return players;
}
const shareACard = (holding, board) => holding.match(/../g).some((card) => board.includes(card));

// Weighted by how likely each holding is here. Holdings that never come here still have a plan.
function meanOf(holdings, figure) {
  const known = holdings.filter((one) => Number.isFinite(figure(one))), total = sum(known.map(({ share }) => share));
  return sum(known.map((one) => figure(one) * (total ? one.share / total : 1 / known.length))) + (known.length ? 0 : NaN);
}

// Raises darken with their size.
function moveColours(moves) {
  const raises = moves.filter((move) => move.startsWith("raise"));
  const depth = (move) => (raises.length > 1 ? raises.indexOf(move) / (raises.length - 1) : 0.5);
  return moves.map((move) => (raises.includes(move) ? `hsl(${38 - 20 * depth(move)} 85% ${76 - 24 * depth(move)}%)` : move === "fold" ? "#c3c8c4" : "var(--call)"));
}

// The cells for `handChart` in one view, and the note that says how to read them.
function treeCells(tree, node, holdings, view) {
  const groups = tree.cells.map((_, cell) => holdings.filter((one) => one.cell === cell)), room = tree.cells.map(() => 0);
  tree.holdings.forEach((name, i) => (room[tree.cell_of[i]] += !shareACard(name, node.board)));
  const values = groups.map((group) => meanOf(group, (one) => one.value)), known = values.filter(Number.isFinite);
  const [low, high] = [Math.min(...known), Math.max(...known)], all = sum(holdings.map(({ share }) => share));
  const weights = groups.map((group) => sum(group.map(({ weight }) => weight))), top = Math.max(...holdings.map(({ weight }) => weight)) || 1;
  const cells = tree.cells.map((name, cell) => {
    const group = groups[cell], value = values[cell], full = weights[cell] / room[cell];
    if (!group.length) return { name, text: `${name}: ${room[cell] ? "not in the range" : "ruled out by the board"}` };
    const amount = `${chips(weights[cell], 2)} of ${counted(room[cell], "holding")}, ${percent(all ? sum(group.map(({ share }) => share)) / all : null)} of the range`;
    if (view === "Range") return { name, shares: [1], height: full, figure: chips(weights[cell], 1), text: `${name}: ${amount}` };
    if (view === "Values") {
      const part = (value - low) / (high - low) || 0;
      return { name, shares: [part, 1 - part], figure: chips(value, Math.max(tree.decimals - 1, 0)), text: `${name}: worth ${chips(value, tree.decimals)} (${amount})` };
    }
    const shares = node.moves.map((_, i) => meanOf(group, (one) => one.strategy[i]));
    return { name, shares, height: full / top, text: `${name}: ${node.moves.map((move, i) => `${move} ${percent(shares[i])}`).join(", ")} (${amount})` };
  });
  const note = {
    Strategy: "Each cell is split by the moves above. It is filled as high as the hand is likely here, compared with the likeliest holding.",
    Values: "Each cell gives the chips that come back, less what is bet from here on, so a fold is worth 0. A longer bar is worth more.",
    Range: "Each cell is filled by how much of the hand comes here, and gives that as a number of holdings.",
  }[view];
  return { cells, groups, note: `${note} A hatched hand cannot be held.`, colours: view === "Strategy" ? moveColours(node.moves) : ["var(--call)", "#fff"] };
}

function holdingsTable(tree, node, name, group) {
  if (!group.length) return el("p", { class: "note" }, `This player cannot hold ${name} here.`);
  const moves = group[0].strategy ? node.moves : [];
  return [
    el("p", { class: "note" }, `The holdings of ${name}. "Here" is how much of each comes here.${moves.length ? " Under each move's probability is what it is worth." : ""}`),
    grid(["Holding", "Here", "Value", ...moves], [...group].reverse().map((one) => [
      el("span", { class: "cards", role: "img", "aria-label": one.name }, cards(one.name)), percent(one.weight), chips(one.value, tree.decimals),
      ...moves.map((_, i) => [percent(one.strategy[i]), el("small", {}, chips(one.worth[i], tree.decimals))]),
    ])),
  ];
}

function solutionTree({ tree, title, facts }) {
  const keyOf = (steps) => steps.join(", "), nodeAt = (steps) => tree.nodes[keyOf(steps)], first = tree.sample.length ? 1 : 0;
  const choices = (node) => node.moves ?? node.cards ?? [];
  const marked = (label, steps) => (nodeAt(steps) ? label : `${label} (left out)`);
  const body = el("div", { id: "node" });
  // The player is null for whoever is due. Each line has its place in the browser's history, so Back undoes a step.
  // The history outlives a file that is written anew, so a state counts only for the page that it came from.
  const page = JSON.stringify([title, facts, tree.start]);
  let state = history.state?.page === page ? history.state : { page, steps: tree.start, view: VIEWS[0], player: null, cell: null };
  function change(changes, focus) {
    state = { ...state, ...changes };
    history[changes.steps ? "pushState" : "replaceState"](state, "");
    draw(focus);
  }
  const go = (steps, focus = "#next :is(button, select)") => change({ steps, player: null }, focus);
  history.replaceState(state, "");
  addEventListener("popstate", (event) => (event.state?.page === page ? ((state = event.state), draw()) : history.replaceState(state, "")));

  function path() {
    const crumb = (label, length) => el("button", { "aria-current": length === state.steps.length && "step", onclick: () => go(state.steps.slice(0, length)) }, label);
    return el("div", { id: "path", class: "tabs", role: "group", "aria-label": "The line so far" }, crumb("Start", first),
      state.steps.map((step, i) => {
        const before = nodeAt(state.steps.slice(0, i));
        return i >= first && ["›", crumb(before.moves ? [el("small", {}, `${["1st", "2nd"][before.player]} `), step] : step, i + 1)];
      }));
  }

  // Another card in place of one that was dealt, with the same betting after it as far as the page has it.
  function otherCards(id, label, index, options) {
    const swapped = (card) => state.steps.with(index, card);
    const choice = menu(id, label, options.map((card) => marked(card, swapped(card).slice(0, index + 1))), (chosen) => {
      const steps = swapped(options[chosen]), end = steps.findIndex((step, i) => i > index && !choices(nodeAt(steps.slice(0, i)) ?? {}).includes(step));
      go(end < 0 ? steps : steps.slice(0, end), `#${id}`);
    });
    choice.lastChild.selectedIndex = options.indexOf(state.steps[index]);
    return choice;
  }
  const cardMenus = () => el("div", { class: "controls" }, state.steps.map((_, i) => {
    if (i < first) return otherCards("board", "Board", 0, tree.sample);
    const { cards: options, board } = nodeAt(state.steps.slice(0, i));
    return options && otherCards(`card-${i}`, { 6: "Turn", 8: "River" }[board.length] ?? "Board", i, [...options].reverse());
  }));

  function next(node) {
    const button = (step, attributes, ...label) => {
      const steps = [...state.steps, step], out = !nodeAt(steps);
      return el("button", { ...attributes, "data-step": step, class: out && "left-out", title: out && "Left out of this page", onclick: () => go(steps) }, label);
    };
    if (node.cards?.[0].length > 2) {
      const flops = node.cards.map((flop) => marked(flop, [...state.steps, flop]));
      return el("div", { id: "next", class: "controls" }, menu("flop", "Flop", ["Choose one", ...flops], (i) => go([...state.steps, node.cards[i - 1]])));
    }
    if (node.cards) {
      const suits = Object.keys(SUITS).reverse(), ranks = [...new Set([...node.cards, ...(node.board.match(/../g) ?? [])].map(([rank]) => rank))];
      ranks.sort((one, other) => "AKQJT98765432".indexOf(one) - "AKQJT98765432".indexOf(other));
      const dealt = suits.filter((suit) => node.cards.some((card) => card[1] === suit)).flatMap((suit) => ranks.map((rank) => rank + suit));
      return el("div", { id: "next", class: "deck", style: `--columns:${ranks.length}` },
        dealt.map((card) => (node.cards.includes(card) ? button(card, { "aria-label": card }, cards(card)) : el("span"))));
    }
    const colours = moveColours(choices(node));
    return el("div", { id: "next", class: "moves" }, choices(node).map((move, i) => {
      const size = node.sizes[i];
      return button(move, { style: `--colour:${colours[i]}` }, el("span", {}, move, el("small", {}, size === "all-in" ? " all-in" : size > 0 && ` ${Math.round(100 * size)}% pot`)),
        el("b", {}, percent(node.frequencies?.[i])));
    }));
  }

  function summary(node) {
    const due = node.moves ? `The ${PLAYERS[node.player].toLowerCase()} is due.` : ENDINGS[node.kind] ?? "Choose what is dealt.";
    const chance = node.chance > 0 ? `${Number((100 * node.chance).toPrecision(3))}% of hands come here.` : "No hand comes here.";
    const worth = node.values.every(isGiven) && ` From here the first player makes ${chips(node.values[0], tree.decimals)} and the second ${chips(node.values[1], tree.decimals)}.`;
    return el("div", { id: "summary" }, node.board && el("div", { class: "cards", role: "img", "aria-label": node.board }, cards(node.board)),
      el("div", {}, el("b", {}, `Pot ${node.pot.toLocaleString("en-US")}. ${due}`), el("div", { class: "note" }, chance, worth,
        node.moves && node.chance < 1e-6 && " A strategy that is so seldom used can be poor.")));
  }

  function charts(node, players) {
    const player = state.player ?? node.player ?? 0, view = state.view === "Strategy" && player !== node.player ? "Range" : state.view;
    const { cells, groups, colours, note } = treeCells(tree, node, players[player], view), table = el("div", { id: "holdings" });
    const open = (cell) => table.replaceChildren(...[isGiven(cell) ? holdingsTable(tree, node, tree.cells[cell], groups[cell])
      : el("p", { class: "note" }, "Choose a cell for its single holdings.")].flat());
    open(state.cell);
    const tabs = (label, names, chosen, changes) => el("div", { class: "tabs", role: "group", "aria-label": label }, names.map((name, i) =>
      el("button", { id: `${label}-${i}`, "aria-pressed": `${name === chosen}`, disabled: name === "Strategy" && !node.moves, onclick: () => change(changes(i), `#${label}-${i}`) }, name)));
    return [
      el("div", { class: "views" }, tabs("view", VIEWS, view, (i) => ({ view: VIEWS[i], player: i ? state.player : null })), tabs("player", PLAYERS, PLAYERS[player], (i) => ({ player: i }))),
      el("div", { class: "split" },
        el("div", { id: "chart", class: `of-${tree.columns}` }, handChart(cells, colours, tree.columns, (cell) => open((state.cell = cell)))),
        el("div", {}, el("p", { class: "note" }, note), table)),
    ];
  }

  const leftOut = () => el("div", { id: "left-out" },
    el("p", {}, "There was no room for this node. For a page that starts here, add this flag to the command, or this argument in Python:"),
    el("pre", {}, `--report-line "${keyOf(state.steps)}"`), el("pre", {}, `write_report(solution, "report.html", line="${keyOf(state.steps)}")`));

  async function draw(focus) {
    const drawn = state, node = nodeAt(state.steps);
    body.setAttribute("aria-busy", "true");
    const players = node && (await holdingsAt(tree, node, tree.held[first ? state.steps[0] : ""]));
    if (drawn !== state) return;
    body.replaceChildren(...[path(), cardMenus(), node ? [summary(node), next(node), charts(node, players)] : leftOut()].flat(2));
    body.setAttribute("aria-busy", "false");
    if (focus) (body.querySelector(focus) ?? body.querySelector("#path [aria-current]")).focus({ preventScroll: true });
  }
  draw();

  const nodes = Object.entries(tree.nodes), boards = tree.sample.filter((board) => !nodeAt([board])).length;
  const cut = sum(nodes.map(([key, node]) => choices(node).filter((step) => !nodeAt(key ? [key, step] : [step])).length));
  const missing = [cut && counted(cut, "line"), boards && counted(boards, "board")].filter(Boolean).join(" and ");
  const extent = !missing ? `This is the whole tree, of ${counted(nodes.length, "node")}.`
    : `A page holds up to ${tree.limits}, with earlier streets and likelier lines first. This one has ${counted(nodes.length, "node")}, and leaves out ${missing}, with all that follows. Choose one, which has a dashed edge or says "left out", to see how to get it.`;
  return section("tree", "The tree", `Choose a move to go on, or an earlier step to go back. ${extent}`, body);
}
