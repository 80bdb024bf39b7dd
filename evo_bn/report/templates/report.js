"use strict";
// Users' text enters the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const { nodes, edges } = JSON.parse(byId("data").textContent);
const svg = document.querySelector("#graph svg");
const boxes = [...svg.querySelectorAll(".node")];
const lines = [...svg.querySelectorAll(".edge")];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes) {
  const made = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// The view

const whole = { x: 0, y: 0, width: svg.viewBox.baseVal.width, height: svg.viewBox.baseVal.height };
const view = svg.viewBox.baseVal;
// Screen pixels per unit of the drawing.
const READABLE = 0.8;
const LEGIBLE = 0.55;
const scale = () => svg.getScreenCTM().a;

const seesAll = () =>
  view.x < 1 && view.y < 1 && view.x + view.width > whole.width - 1 && view.y + view.height > whole.height - 1;

// The overview shows which part of the graph is in view, whenever that is not all of it.
const overview = byId("overview");
const inView = shape("rect", {});

function viewChanged() {
  overview.style.display = seesAll() ? "none" : "";
  for (const side of ["x", "y", "width", "height"]) inView.setAttribute(side, view[side]);
}

function drawOverview() {
  const shrink = 190 / Math.max(whole.width, whole.height);
  overview.setAttribute("viewBox", `0 0 ${whole.width} ${whole.height}`);
  Object.assign(overview.style, { width: `${whole.width * shrink}px`, height: `${whole.height * shrink}px` });
  const curves = lines.map((line) => line.firstChild.getAttribute("d"));
  const dots = boxes.map((box) => box.getBBox()).map((box) => `M${box.x} ${box.y + box.height / 2}h${box.width}`);
  overview.append(shape("path", { d: curves.join("") }), shape("path", { d: dots.join(""), class: "dots" }), inView);
}

const pointIn = (drawing, event) =>
  new DOMPoint(event.clientX, event.clientY).matrixTransform(drawing.getScreenCTM().inverse());

function centreOn({ x, y }) {
  view.x = x - view.width / 2;
  view.y = y - view.height / 2;
  viewChanged();
}

function frame({ x, y, width, height }, least = 0) {
  const fitting = Math.min(svg.clientWidth / width, svg.clientHeight / height);
  const chosen = Math.max(least, Math.min(fitting, 1.5));
  view.width = svg.clientWidth / chosen;
  view.height = svg.clientHeight / chosen;
  centreOn({ x: x + width / 2, y: y + height / 2 });
}

function zoom(factor, event) {
  const fixed = event ? pointIn(svg, event) : { x: view.x + view.width / 2, y: view.y + view.height / 2 };
  view.x = fixed.x - (fixed.x - view.x) / factor;
  view.y = fixed.y - (fixed.y - view.y) / factor;
  view.width /= factor;
  view.height /= factor;
  viewChanged();
}

// Show the variable at a readable size, with its blanket if that fits.
function bringIntoView(chosen, others) {
  const all = [chosen, ...others].map((node) => boxes[node].getBBox());
  const x = Math.min(...all.map((box) => box.x)) - 30;
  const y = Math.min(...all.map((box) => box.y)) - 30;
  const width = Math.max(...all.map((box) => box.x + box.width)) + 30 - x;
  const height = Math.max(...all.map((box) => box.y + box.height)) + 30 - y;
  const fits = width * READABLE < svg.clientWidth && height * READABLE < svg.clientHeight;
  frame({ x, y, width, height }, READABLE);
  if (!fits) centreOn(all[0]);
}

let dragged = 0;
svg.addEventListener("pointerdown", () => (dragged = 0));
svg.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1) return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  const pixels = scale();
  view.x -= event.movementX / pixels;
  view.y -= event.movementY / pixels;
  viewChanged();
});
overview.onpointerdown = overview.onpointermove = (event) => {
  if (event.buttons === 1) centreOn(pointIn(overview, event));
};
svg.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100), event);
}, { passive: false });
svg.addEventListener("dblclick", (event) => zoom(2, event));
byId("zoom-in").onclick = () => zoom(1.5);
byId("zoom-out").onclick = () => zoom(1 / 1.5);
byId("fit").onclick = () => frame(whole);

// Tables

function table(headings, rows, firstNumber) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((content, column) =>
    element(tag, { className: column >= firstNumber ? "number" : "" }, content)));
  return element("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells)));
}

function nameButton(node) {
  const onclick = () => {
    choose(node, true);
    byId("explorer").scrollIntoView({ block: "nearest" });
  };
  return element("button", { className: "name", onclick }, nodes[node].name);
}

const MEASURES = { strength: "Strength", direction: "Direction", bits: "Bits" };
const measures = Object.keys(MEASURES).filter((measure) => edges.some((edge) => measure in edge));
const sign = (edge) => (edge.directed ? "→" : "—");
const verdict = (edge) => (["added", "missing", "inverted"].includes(edge.kind) ? edge.kind : "");
const figure = (edge, measure) => edge[measure]?.toFixed(measure === "bits" ? 3 : 2) ?? "";

function edgeTable(chosen) {
  if (!chosen.length) return element("p", { className: "quiet" }, "None.");
  const larger = (a, b, measure) => (b[measure] ?? 0) - (a[measure] ?? 0);
  const sorted = [...chosen].sort((a, b) =>
    !verdict(a) - !verdict(b) || larger(a, b, "strength") || larger(a, b, "bits"));
  const rows = sorted.map((edge) => [
    nameButton(edge.ends[0]), sign(edge), nameButton(edge.ends[1]), verdict(edge),
    ...measures.map((measure) => figure(edge, measure)),
  ]);
  return table(["From", "", "To", "", ...measures.map((measure) => MEASURES[measure])], rows, 4);
}

function parentStates(node, row) {
  const states = [];
  for (const parent of [...node.parents].reverse()) {
    const labels = nodes[parent].states;
    states.unshift(labels[row % labels.length]);
    row = Math.floor(row / labels.length);
  }
  return states;
}

function probabilities(node) {
  if (!node.rows) return [];
  const given = node.parents.map((parent) => nodes[parent].name);
  const rows = node.rows.map((row, at) => [...parentStates(node, at), ...row.map((p) => p.toFixed(3))]);
  const made = table([...given, ...node.states], rows, given.length);
  for (const cell of made.querySelectorAll("td.number")) {
    cell.style.background = `rgba(23, 121, 196, ${0.35 * cell.textContent})`;
  }
  const cut = `The first ${rows.length} of ${node.allRows.toLocaleString("en")} rows.`;
  return [
    element("h3", {}, given.length ? "Probabilities, given its parents" : "Probabilities"),
    element("div", { id: "probabilities", className: "scroll" }, made),
    element("p", { className: "quiet" }, node.allRows > rows.length ? cut : ""),
  ];
}

// Choosing a variable

// Its neighbours, and the other parents of its children. Links add no such parents.
function blanketOf(node, own) {
  const children = own.filter((edge) => edge.directed && edge.ends[0] === node).map((edge) => edge.ends[1]);
  const shared = edges.filter((edge) => edge.kind !== "missing" && edge.directed && children.includes(edge.ends[1]));
  const within = new Set([...own, ...shared]);
  const members = new Set([...within].flatMap((edge) => edge.ends));
  members.delete(node);
  return { members, within };
}

function choose(node, move) {
  const touching = edges.filter((edge) => edge.ends.includes(node));
  const { members, within } = blanketOf(node, touching.filter((edge) => edge.kind !== "missing"));
  const some = node >= 0;
  boxes.forEach((box, at) => {
    box.classList.toggle("chosen", at === node);
    box.classList.toggle("blanket", members.has(at));
    box.classList.toggle("faded", some && at !== node && !members.has(at));
  });
  lines.forEach((line, at) =>
    line.classList.toggle("faded", some && !within.has(edges[at]) && !edges[at].ends.includes(node)));
  byId("hint").hidden = some;
  byId("details").replaceChildren();
  if (!some) return;
  byId("details").append(
    element("h2", {}, nodes[node].name),
    element("h3", {}, "Markov blanket"),
    element("div", { id: "blanket", className: "chips" }, ...(members.size ? [...members].map(nameButton) : ["Empty."])),
    ...probabilities(nodes[node]),
    element("h3", {}, "Edges"),
    element("div", { className: "scroll" }, edgeTable(touching)),
  );
  byId("panel").scrollTop = 0;
  if (scale() < LEGIBLE || (move && !seesAll())) bringIntoView(node, members);
}

svg.addEventListener("click", (event) => {
  if (dragged < 5) choose(boxes.indexOf(event.target.closest(".node")), false);
});
svg.addEventListener("keydown", (event) => {
  if (event.key === "Enter") choose(boxes.indexOf(event.target), true);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && choose(-1));
byId("find").addEventListener("change", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  const exact = nodes.findIndex((node) => node.name === target.value);
  const similar = nodes.findIndex((node) => wanted && node.name.toLowerCase().includes(wanted));
  choose(exact >= 0 ? exact : similar, true);
});

svg.removeAttribute("style");
boxes.forEach((box) => box.setAttribute("tabindex", 0));
lines.forEach((line, at) => {
  const edge = edges[at];
  const [from, to] = edge.ends.map((end) => nodes[end].name);
  const known = measures.filter((measure) => measure in edge).map((measure) => `${measure} ${figure(edge, measure)}`);
  const tooltip = shape("title", {});
  tooltip.textContent = [`${from} ${sign(edge)} ${to}`, verdict(edge), ...known].filter(Boolean).join(", ");
  line.append(tooltip);
});
byId("names").append(...nodes.map((node) => element("option", { value: node.name })));
byId("edges").append(edgeTable(edges));
drawOverview();
frame(whole);
if (scale() < LEGIBLE) {
  // Too large to read at once, so start at the variable with the most edges.
  const degrees = nodes.map(() => 0);
  edges.forEach((edge) => edge.ends.forEach((end) => degrees[end]++));
  const { x, y } = boxes[degrees.indexOf(Math.max(...degrees))].getBBox();
  const within = (at, seen, all) => (seen > all ? all / 2 : Math.min(Math.max(at, seen / 2), all - seen / 2));
  frame(whole, READABLE);
  centreOn({ x: within(x, view.width, whole.width), y: within(y, view.height, whole.height) });
}
