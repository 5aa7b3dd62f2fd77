// The parts that every section is built from: elements, figures, tables and menus.

// Users' text reaches the page only as text nodes, which a browser never reads as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}
const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const isGiven = (figure) => figure !== null && figure !== undefined;
const nameOf = (name) => el("bdi", { class: "name" }, name);
const namesOf = (names) => names.map((name, i) => [i > 0 && (i < names.length - 1 ? ", " : " and "), nameOf(name)]);
const counted = (count, noun) => `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);

// Calls `move` with the step that `steps` gives for a plain key, and leaves every other key to the browser.
const onKeys = (steps, move) => (event) => {
  if (!(event.key in steps) || event.altKey || event.ctrlKey || event.metaKey || event.target.tagName === "SELECT") return;
  event.preventDefault();
  move(steps[event.key]);
};

// Rounds as the command does, so that the two show the same digits. Only x.25 and x.75 are exact ties.
function tenths(figure) {
  const size = Math.abs(figure);
  const [whole, tenth] = (size % 1 === 0.25 ? size - 0.05 : size).toFixed(1).split(".");
  return `${Number(whole).toLocaleString("en-US")}.${tenth}`;
}
const signed = (figure) => (figure < 0 ? "-" : "+") + tenths(figure);
const percent = (share) => (isGiven(share) ? `${tenths(100 * share)}%` : "–");

function rate(figure, ci95) {
  if (!isGiven(figure)) return "–";
  const interval = isGiven(ci95) && el("small", {}, ` ± ${tenths(ci95)}`);
  return el("span", { class: "rate" }, signed(figure), interval);
}

function section(id, title, note, ...content) {
  return el("section", { id }, el("h2", {}, title), note && el("p", { class: "note" }, note), ...content);
}

// A table. Each row starts with its heading, and a cell is a "td" or what goes in one.
function grid(headings, rows) {
  const head = el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading)));
  const body = rows.map(([first, ...rest]) =>
    el("tr", {}, el("th", { scope: "row" }, first), rest.map((cell) => (cell?.tagName === "TD" ? cell : el("td", {}, cell)))),
  );
  const holder = el("div", { class: "scroll", tabindex: 0 }, el("table", {}, el("thead", {}, head), el("tbody", {}, body)));
  const hint = el("p", { class: "note hint" }, "Scroll sideways for more columns →");
  new ResizeObserver(() => (hint.hidden = holder.scrollWidth <= holder.clientWidth)).observe(holder);
  return el("div", {}, hint, holder);
}

// `onchange` gets the index of the chosen option.
function menu(id, label, options, onchange) {
  // With autocomplete, Back would restore the last choice over a page that has been drawn for the first.
  const select = el("select", { id, autocomplete: "off", onchange: () => onchange(select.selectedIndex) },
    options.map((option) => el("option", {}, option)));
  return el("label", { class: "menu" }, label, select);
}
