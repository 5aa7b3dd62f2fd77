function winRates(data) {
  const agents = (data.order ?? data.agents.map((_, index) => index)).map((index) => data.agents[index]);
  const has = (field) => data.agents.some((agent) => isGiven(agent[field]));
  const reach = Math.max(1e-9, ...data.agents.map((agent) => Math.abs(agent.bb_per_100) + agent.ci95));
  const at = (figure) => 50 + (48 * figure) / reach;
  const rows = agents.map((agent) => {
    const plot = el("div", { class: "interval" });
    if (isGiven(agent.bb_per_100)) {
      const [low, high] = [-1, 1].map((side) => at(agent.bb_per_100 + side * agent.ci95));
      plot.append(el("i", { style: `left:${low}%;width:${high - low}%` }), el("b", { style: `left:${at(agent.bb_per_100)}%` }));
    }
    const remarks = [
      agent.seats > 1 && `each of ${agent.seats} seats`,
      isGiven(agent.win_share) && `wins ${percent(agent.win_share)} ± ${percent(agent.win_share_ci95)} of matches`,
      agent.illegal_moves > 0 && `${agent.illegal_moves.toLocaleString("en-US")} illegal moves replaced`,
    ].filter(Boolean);
    return el("div", { class: "standing" },
      el("div", {}, has("rank") && el("span", { class: "rank", title: "Rank" }, `${agent.rank}`), nameOf(agent.name),
        remarks.length > 0 && el("small", {}, remarks.join(" · "))),
      plot,
      el("div", { class: "figure" }, data.decimals ? el("span", { class: "rate" }, agent.bb_per_100.toFixed(data.decimals)) : rate(agent.bb_per_100, agent.ci95),
        has("raw_bb_per_100") && el("small", { class: "raw" }, "raw ", rate(agent.raw_bb_per_100, agent.raw_ci95))));
  });
  const cycles = (data.cycles ?? []).map((cycle) =>
    el("p", { class: "note" }, "These beat each other in a cycle, and share a rank: ", cycle.map((name, i) => [i > 0 && ", ", nameOf(name)])));
  const note = `Big blinds per 100 hands, with 95% intervals. The upright line is 0. Estimator: ${data.estimator}. ${data.remark ?? ""}`;
  return section("rates", "Win rates", note, rows, cycles);
}

function ticks(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const found = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) found.push(n * step + 0);
  return found;
}

function winnings(data) {
  const { hands, estimate, raw } = data.winnings, holder = el("div", { class: "curve" });
  const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
  let shown = 0;
  function draw() {
    const width = holder.clientWidth || 600, height = Math.min(280, 0.7 * width), left = 44, bottom = 24;
    const all = [...estimate[shown], ...raw[shown]], low = Math.min(...all), high = Math.max(...all, low + 1);
    const x = (hand) => left + ((width - left - 16) * hand) / hands.at(-1);
    const y = (won) => 10 + ((height - bottom - 14) * (high - won)) / (high - low);
    const line = (curve, kind) =>
      shape("polyline", { class: kind, points: curve.map((won, i) => `${x(hands[i]).toFixed(1)},${y(won).toFixed(1)}`).join(" ") });
    holder.replaceChildren(shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Big blinds won, by hands played" },
      ticks(low, high, 5).map((won) => [
        shape("line", { class: won ? "rule" : "zero", x1: left, x2: width, y1: y(won), y2: y(won) }),
        shape("text", { x: left - 8, y: y(won) + 4, "text-anchor": "end" }, short.format(won))]),
      ticks(0, hands.at(-1), width / 90).map((hand) => shape("text", { x: x(hand), y: height - 5, "text-anchor": "middle" }, short.format(hand))),
      line(raw[shown], "lucky"), line(estimate[shown], "fair")));
  }
  addEventListener("resize", draw);
  queueMicrotask(draw);
  const choice = menu("curve-agent", "Agent", data.agents.map((agent) => agent.name), (index) => { shown = index; draw(); });
  const legend = el("div", { class: "legend" },
    el("span", {}, el("i", { class: "fair" }), "luck taken out"), el("span", {}, el("i", { class: "lucky" }), "as it fell"));
  return section("winnings", "Winnings over time", "Big blinds won, by hands played.", el("div", { class: "controls" }, choice, legend), holder);
}

function crossTable(data) {
  const { bb_per_100: rates, ci95 } = data.cross_table, order = data.order ?? data.agents.map((_, index) => index);
  const rows = order.map((i, place) => [
    [el("small", {}, `#${place + 1} `), nameOf(data.agents[i].name)],
    ...order.map((j) => {
      if (i === j || !isGiven(rates[i][j])) return "–";
      const verdict = Math.abs(rates[i][j]) <= ci95[i][j] ? null : rates[i][j] > 0 ? "wins" : "loses";
      return el("td", { class: verdict }, rate(rates[i][j], ci95[i][j]));
    }),
  ]);
  const note = `${data.cross_note} A shaded figure is further from 0 than its interval.`;
  return section("cross", "Cross table", note, grid(["", ...order.map((_, place) => `#${place + 1}`)], rows));
}

const STATISTICS = [
  ["vpip", "VPIP", "Put chips in by choice before the flop"],
  ["preflop_raise", "PFR", "Raised before the flop"],
  ["three_bet", "3-bet", "Re-raised a first raise before the flop"],
  ["aggression", "Aggr.", "Bets and raises among its moves after the flop, checks apart"],
  ["continuation_bet", "C-bet", "Bet the flop first as the last pre-flop raiser"],
  ["fold_to_continuation_bet", "Fold to c-bet", "Folded to a continuation bet"],
  ["went_to_showdown", "Showdown", "Reached a showdown after seeing the flop"],
  ["won_at_showdown", "Won there", "Won or shared a pot at a showdown"],
];

function statistics(data) {
  const headings = () => ["Hands", "bb/100", ...STATISTICS.map(([, label, title]) => el("abbr", { title }, label))];
  const cells = (own) => [own.hands.toLocaleString("en-US"), rate(own.bb_per_100, own.ci95), ...STATISTICS.map(([field]) => percent(own[field]))];
  const holder = el("div", { id: "by-position" });
  const show = (index) => holder.replaceChildren(
    grid(["Position", ...headings()], Object.entries(data.players[index].by_position).map(([position, own]) => [position, ...cells(own)])));
  show(0);
  const meanings = el("details", {}, el("summary", {}, "What the columns mean"),
    el("dl", {}, STATISTICS.map(([, label, title]) => [el("dt", {}, label), el("dd", {}, title)])));
  return section("statistics", "How they play", null,
    grid(["", ...headings()], data.players.map((own) => [nameOf(own.name), ...cells(own)])),
    el("div", { class: "controls" }, menu("statistics-agent", "By position", data.players.map((own) => own.name), show)), holder, meanings);
}
