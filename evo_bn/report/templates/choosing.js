// Choosing a variable: by a click, by its name, or by the keyboard.

// Its neighbours, and the other parents of its children. Links add no such parents.
function blanketOf(node, own) {
  const children = own.filter((edge) => edge.directed && edge.ends[0] === node).map((edge) => edge.ends[1]);
  const shared = edges.filter((edge) => edge.kind !== "deleted" && edge.directed && children.includes(edge.ends[1]));
  const within = new Set([...own, ...shared]);
  const members = new Set([...within].flatMap((edge) => edge.ends));
  members.delete(node);
  return { members, within };
}

const OPEN_DIRECTION = "Some of its edges have no settled direction. Below, each is taken one way round.";

// -1 chooses none.
function choose(node) {
  const touching = edges.filter((edge) => edge.ends.includes(node));
  const { members, within } = blanketOf(node, touching.filter((edge) => edge.kind !== "deleted"));
  const some = node >= 0;
  boxes.forEach((box, at) => {
    box.classList.toggle("chosen", at === node);
    box.classList.toggle("blanket", members.has(at));
    box.classList.toggle("faded", some && at !== node && !members.has(at));
    box.style.scale = "";
  });
  lines.forEach((line, at) =>
    line.classList.toggle("faded", some && !within.has(edges[at]) && !edges[at].ends.includes(node)));
  byId("hint").hidden = some;
  byId("found").textContent = "";
  byId("details").replaceChildren();
  if (!some) return;
  const open = touching.some((edge) => edge.kind === "link" || edge.kind === "disputed");
  byId("details").append(
    element("h2", {}, nodes[node].name),
    ...spread(nodes[node]),
    element("h3", {}, "Markov blanket"),
    element("div", { id: "blanket", className: "chips" }, ...(members.size ? [...members].map(nameButton) : ["Empty."])),
    element("p", { className: "quiet" }, open && nodes[node].parents ? OPEN_DIRECTION : ""),
    ...pictures(nodes[node]),
    ...probabilities(nodes[node]),
    element("h3", {}, "Edges"),
    element("div", { className: "scroll" }, edgeTable(touching)),
  );
  byId("panel").scrollTop = 0;
  makeTabStop(node);
  look(view); // The panel may just have taken room from the graph.
  show([...new Set([node, ...members, ...touching.flatMap((edge) => edge.ends)])]);
}

function fit() {
  choose(-1);
  frame(whole);
}

// The name as typed, then in any case, then the shortest that starts with the text, or holds it.
function find(text) {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return choose(-1);
  const matches = nodes
    .map(({ name }, node) => ({ name, node, at: name.toLowerCase().indexOf(wanted) }))
    .filter(({ at }) => at >= 0)
    .sort((a, b) => (b.name === text) - (a.name === text) || (a.at > 0) - (b.at > 0) || a.name.length - b.name.length);
  choose(matches[0]?.node ?? -1);
  if (!matches.length) byId("found").textContent = `No variable matches “${text.trim()}”.`;
  else if (matches.length > 1 && matches[0].name.toLowerCase() !== wanted) {
    byId("found").textContent = `${matches.length} variables match. This is ${matches[0].name}.`;
  }
}

svg.addEventListener("click", (event) => {
  // The second click of a double click would land on whatever the first has moved there.
  if (dragged < 5 && event.detail < 2) choose(boxes.indexOf(event.target.closest(".node")));
});
document.addEventListener("click", ({ target }) => {
  if (!target.matches("button.name")) return;
  choose(Number(target.dataset.node));
  boxes[target.dataset.node].focus({ preventScroll: true });
  byId("explorer").scrollIntoView({ block: "nearest" });
});
byId("fit").onclick = fit;
byId("find").onchange = ({ target }) => find(target.value);
byId("find").onkeydown = ({ key, target }) => void (key === "Enter" && find(target.value));
byId("names").append(...nodes.map((node) => element("option", { value: node.name })));

// The keyboard. Tab stops at the graph and at one variable, however many there are.

function makeTabStop(node) {
  boxes.forEach((box, at) => box.setAttribute("tabindex", at === node ? 0 : -1));
}

// To the nearest variable in that direction, preferring those straight ahead.
function step(from, [right, down]) {
  const costs = places.map(({ x, y }) => {
    const [dx, dy] = [x - places[from].x, y - places[from].y];
    const ahead = dx * right + dy * down;
    return ahead > 1 ? ahead + 2 * Math.abs(dx * down + dy * right) : Infinity;
  });
  const least = Math.min(...costs);
  if (least < Infinity) boxes[costs.indexOf(least)].focus({ preventScroll: true });
}

const HEADINGS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

byId("graph").addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key } = event;
  const node = boxes.indexOf(event.target);
  if (key in HEADINGS && node >= 0) step(node, HEADINGS[key]);
  else if (key in HEADINGS) pan(...HEADINGS[key].map((way) => 60 * way));
  else if (key in ZOOMS) zoom(ZOOMS[key]);
  else if (key === "0") fit();
  else if ((key === " " || key === "Enter") && node >= 0) choose(node);
  else return;
  event.preventDefault();
});
byId("graph").addEventListener("focusin", ({ target }) => {
  const node = boxes.indexOf(target);
  if (node < 0 || !target.matches(":focus-visible")) return;
  makeTabStop(node);
  if (!sees(places[node])) look(places[node]);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && choose(-1));

svg.setAttribute("tabindex", 0);
svg.setAttribute("aria-label", "The graph");
boxes.forEach((box) => box.setAttribute("role", "button"));
makeTabStop(Math.max(0, places.findIndex(sees)));
