// Lays out the page. A section is drawn if the data holds what it shows.

function reproduce(data) {
  const words = (value) => (typeof value === "object" ? JSON.stringify(value) : value);
  const list = (entries) => Object.entries(entries).map(([name, value]) => `${name} ${words(value)}`).join(", ");
  const entries = { Seed: data.seed, Game: data.settings && list(data.settings), Spot: data.options && list(data.options), Versions: list(data.versions) };
  return section("reproduce", "Reproduce it", null, data.command && el("pre", {}, data.command),
    el("dl", {}, Object.entries(entries).filter(([, value]) => value).map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])));
}

function main(data) {
  document.title = data.title;
  data.unit = (data.unit || "big blinds").replace(/^./, (letter) => letter.toUpperCase());
  data.order ??= data.agents?.map((_, index) => index);
  const hands = data.hands?.length > 0 && replayer(data);
  const sections = [
    data.hands_first && hands,
    data.prizes && prizes(data),
    data.agents?.length > 0 && winRates(data),
    data.leaks && leaks(data),
    data.leaks?.spots.length > 0 && costliestSpots(data),
    data.by_hand_number && byHandNumber(data),
    data.winnings && winnings(data),
    data.cross_table && crossTable(data),
    data.players?.length > 0 && statistics(data),
    startingHands(data),
    !data.hands_first && hands,
    data.tree && solutionTree(data),
    data.solution && solutionFigures(data),
    reproduce(data),
  ].filter(Boolean);
  const links = sections.map((part) => el("a", { href: `#${part.id}` }, part.firstChild.textContent));
  document.body.append(
    el("header", {}, el("h1", {}, data.title), el("p", {}, data.facts.join(" · ")), el("nav", {}, links)),
    el("main", {}, sections));
}
