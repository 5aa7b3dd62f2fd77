// The sections on results: win rates, prizes, winnings over time and by hand number, and the cross table.

// "wins" or "loses" for a rate that is further from 0 than its interval, and else null.
const verdict = (figure, ci95) => (Math.abs(figure) <= ci95 ? null : figure > 0 ? "wins" : "loses");
const VERDICTS = { wins: "ahead, beyond its interval", loses: "behind, beyond its interval", null: "too close to call: 0 is within its interval" };

function winRates(data) {
  const agents = data.order.map((index) => data.agents[index]), hasRaw = data.estimator !== "raw";
  const reach = Math.max(1e-9, ...data.agents.map((agent) => Math.abs(agent.bb_per_100) + agent.ci95));
  const at = (figure) => 50 + (48 * figure) / reach;
  const rows = agents.map((agent) => {
    const plot = el("div", { class: "interval" });
    if (isGiven(agent.bb_per_100)) {
      const [low, high] = [-1, 1].map((side) => at(agent.bb_per_100 + side * agent.ci95));
      plot.append(el("i", { style: `left:${low}%;width:${high - low}%` }), el("b", { style: `left:${at(agent.bb_per_100)}%` }));
    }
    const remarks = [
      !agent.rank && !data.decimals && (isGiven(agent.ci95) ? VERDICTS[verdict(agent.bb_per_100, agent.ci95)] : "too few hands for an interval"),
      agent.seats > 1 && `each of ${agent.seats} seats`,
      !data.prizes && isGiven(agent.win_share) && `wins ${percent(agent.win_share)} ± ${percent(agent.win_share_ci95)} of matches`,
      agent.illegal_moves > 0 && `${counted(agent.illegal_moves, "illegal move")} replaced`,
      agent.extra_questions > 0 && `asked ${counted(agent.extra_questions, "extra question")}`,
    ].filter(Boolean);
    return el("div", { class: "standing" },
      el("div", {}, agent.rank && el("span", { class: "rank" }, `Rank ${agent.rank}`), nameOf(agent.name),
        remarks.length > 0 && el("small", {}, remarks.join(" · "))),
      plot,
      el("div", { class: "figure" }, data.decimals ? el("span", { class: "rate" }, agent.bb_per_100.toFixed(data.decimals)) : rate(agent.bb_per_100, agent.ci95),
        hasRaw && isGiven(agent.raw_bb_per_100) && el("small", { class: "raw" }, "raw ", rate(agent.raw_bb_per_100, agent.raw_ci95))));
  });
  let note = `${data.unit} per 100 hands, exact, since every deal is counted.`;
  if (!data.decimals) note = `${data.unit} per 100 hands, with 95% intervals. The upright line is 0. ${data.method ?? `Estimator: ${data.estimator}.`}`;
  if (!data.decimals && hasRaw) note += " It has the same mean as raw, the chips won, with less luck in it.";
  return section("rates", "Win rates", `${note} ${data.remark ?? ""}`, rows, [...data.verdicts ?? [], ...data.warnings ?? []].map((text) => el("p", { class: "verdict" }, text)));
}

function prizes(data) {
  const rows = data.agents.map((agent, index) =>
    [nameOf(agent.name), data.prizes[index], `${percent(agent.win_share)} ± ${percent(agent.win_share_ci95)}`]);
  return section("prizes", "Prizes", "What one seat wins in a tournament on average, with 95% intervals.",
    grid(["", "Mean prize", "Tournaments won"], rows));
}

function ticks(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const found = [];
  for (let n = Math.ceil(low / step); n * step <= high; n++) found.push(n * step + 0);
  return found;
}

// A chart of each agent in turn. `curves(index)` gives the figures that must fit, and a function that draws them.
function chartByAgent(data, id, label, lastHand, curves, legend) {
  const holder = el("div", { class: "curve" });
  const short = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
  let shown = 0;
  function draw() {
    const width = holder.clientWidth || 600, height = Math.min(280, 0.7 * width), left = 44, bottom = 24;
    const [all, shapes] = curves(shown), low = Math.min(...all), high = Math.max(...all, low + 1);
    const x = (hand) => left + ((width - left - 16) * hand) / lastHand;
    const y = (won) => 10 + ((height - bottom - 14) * (high - won)) / (high - low);
    const points = (hands, curve) => curve.map((won, i) => `${x(hands[i]).toFixed(1)},${y(won).toFixed(1)}`).join(" ");
    holder.replaceChildren(shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
      ticks(low, high, 5).map((won) => [
        shape("line", { class: won ? "rule" : "zero", x1: left, x2: width, y1: y(won), y2: y(won) }),
        shape("text", { x: left - 8, y: y(won) + 4, "text-anchor": "end" }, short.format(won))]),
      ticks(0, lastHand, Math.min(lastHand, width / 90)).map((hand) => shape("text", { x: x(hand), y: height - 5, "text-anchor": "middle" }, short.format(hand))),
      shapes(points)));
  }
  addEventListener("resize", draw);
  queueMicrotask(draw);
  const choice = menu(id, "Agent", data.agents.map((agent) => agent.name), (index) => { shown = index; draw(); });
  return [el("div", { class: "controls" }, choice, legend), holder];
}

function winnings(data) {
  const { hands, estimate, raw } = data.winnings, hasRaw = data.estimator !== "raw", label = `${data.unit} won, by hands played`;
  const curves = (index) => [[...estimate[index], ...raw[index]], (points) => [
    hasRaw && shape("polyline", { class: "lucky", points: points(hands, raw[index]) }),
    shape("polyline", { class: "fair", points: points(hands, estimate[index]) })]];
  const legend = el("div", { class: "legend" },
    el("span", {}, el("i", { class: "fair" }), data.estimator), hasRaw && el("span", {}, el("i", { class: "lucky" }), "raw"));
  return section("winnings", "Winnings over time", `${label}.`, chartByAgent(data, "curve-agent", label, hands.at(-1), curves, legend));
}

function byHandNumber(data) {
  const { stretches, quarter, agents } = data.by_hand_number, lastHand = stretches.at(-1)[1];
  const middles = stretches.map(([first, last]) => (first + last) / 2), label = `${data.unit} per 100 hands, by hand of the series`;
  function curves(index) {
    const { bb_per_100: rates, ci95 } = agents[index];
    const [lows, highs] = [-1, 1].map((side) => rates.map((figure, i) => figure + side * ci95[i]));
    return [[0, ...lows, ...highs], (points) => [
      shape("polygon", { class: "band", points: points([...middles, ...middles.toReversed()], [...lows, ...highs.toReversed()]) }),
      shape("polyline", { class: "fair", points: points(middles, rates) })]];
  }
  const rows = agents.map((agent) => [nameOf(agent.name), rate(agent.early, agent.early_ci95), rate(agent.late, agent.late_ci95),
    el("td", { class: verdict(agent.gain, agent.gain_ci95) }, rate(agent.gain, agent.gain_ci95))]);
  return section("series", "By hand number",
    `${label}. The band holds the 95% intervals, taken over whole series. An agent that adapts wins more late than early. A shaded gain is beyond its interval.`,
    chartByAgent(data, "series-agent", label, lastHand, curves, null),
    grid(["", `First ${counted(quarter, "hand")}`, `Last ${counted(quarter, "hand")}`, "Gain"], rows));
}

function crossTable(data) {
  const { bb_per_100: rates, ci95 } = data.cross_table, name = (index) => nameOf(data.agents[index].name);
  const cell = (i, j) => (i === j || !isGiven(rates[i][j]) ? "–" : el("td", { class: verdict(rates[i][j], ci95[i][j]) }, rate(rates[i][j], ci95[i][j])));
  const rows = data.order.map((i) => [name(i), ...data.order.map((j) => cell(i, j))]);
  return section("cross", "Cross table", `${data.cross_note} A shaded figure is beyond its interval.`, grid(["", ...data.order.map(name)], rows));
}
