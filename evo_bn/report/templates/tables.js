// The tables of edges and of probabilities.

// `groups` are headings above the headings, each with the number of columns that it spans.
function table(headings, rows, firstNumber, groups = []) {
  const row = (tag, cells) => element("tr", {}, ...cells.map((content, column) =>
    element(tag, { className: column >= firstNumber ? "number" : "" }, content)));
  const spans = groups.filter(([, colSpan]) => colSpan).map(([text, colSpan]) =>
    element("th", { colSpan, className: "group" }, text));
  const head = element("thead", {}, ...(spans.length ? [element("tr", {}, ...spans)] : []), row("th", headings));
  return element("table", {}, head, element("tbody", {}, ...rows.map((cells) => row("td", cells))));
}

function nameButton(node) {
  const button = element("button", { className: "name" }, nodes[node].name);
  button.dataset.node = node;
  return button;
}

const MEASURES = { strength: "Strength", direction: "Direction", bits: "Bits" };
const VERDICTS = { added: "added", deleted: "deleted", inverted: "inverted", disputed: "direction in doubt" };
const measures = Object.keys(MEASURES).filter((measure) => edges.some((edge) => measure in edge));
const signed = edges.some((edge) => edge.sign);
const arrow = (edge) => (edge.directed && edge.kind !== "disputed" ? "→" : "—");
const verdict = (edge) => VERDICTS[edge.kind] ?? "";
const figure = (edge, measure) => edge[measure]?.toFixed(measure === "bits" ? 3 : 2) ?? "";

function edgeTable(chosen) {
  if (!chosen.length) return element("p", { className: "quiet" }, "None.");
  const larger = (a, b, measure) => (b[measure] ?? 0) - (a[measure] ?? 0);
  const differs = (edge) => Boolean(verdict(edge)) && edge.kind !== "disputed";
  const sorted = [...chosen].sort((a, b) =>
    differs(b) - differs(a) || larger(a, b, "strength") || larger(a, b, "bits"));
  const rows = sorted.map((edge) => [
    nameButton(edge.ends[0]), arrow(edge), nameButton(edge.ends[1]), verdict(edge),
    ...(signed ? [edge.sign] : []), ...measures.map((measure) => figure(edge, measure)),
  ]);
  const headings = ["From", "", "To", "", ...(signed ? ["Sign"] : []), ...measures.map((measure) => MEASURES[measure])];
  return table(headings, rows, 4);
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
  const groups = [["Given", given.length], [`Chance that ${node.name} is`, node.states.length]];
  const made = table([...given, ...node.states], rows, given.length, groups);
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

byId("edges").append(edgeTable(edges));
lines.forEach((line, at) => {
  const edge = edges[at];
  const [from, to] = edge.ends.map((end) => nodes[end].name);
  const known = measures.filter((measure) => measure in edge).map((measure) => `${measure} ${figure(edge, measure)}`);
  line.append(shape("title", {}, [`${from} ${arrow(edge)} ${to}`, verdict(edge), ...known].filter(Boolean).join(", ")));
});
