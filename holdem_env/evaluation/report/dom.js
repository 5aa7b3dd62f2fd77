// Users' text reaches the page only as text nodes, which a browser never reads as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(3).filter((child) => child !== null && child !== undefined && child !== false));
  return node;
}
const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const isGiven = (figure) => figure !== null && figure !== undefined;
const nameOf = (name) => el("bdi", { class: "name" }, name);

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

function grid(headings, rows) {
  const head = el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading)));
  const body = rows.map(([first, ...rest]) =>
    el("tr", {}, el("th", { scope: "row" }, first), rest.map((cell) => (cell?.tagName === "TD" ? cell : el("td", {}, cell)))),
  );
  return el("div", { class: "scroll" }, el("table", {}, el("thead", {}, head), el("tbody", {}, body)));
}

function menu(id, label, options, onchange) {
  const select = el("select", { id, onchange: () => onchange(select.selectedIndex) });
  select.append(...options.map((option) => el("option", {}, option)));
  return el("label", { class: "menu" }, label, select);
}
