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
    nameButton(edge.ends[0]), arrow(edge), nameButton(edge.ends[1]),
    ...(signed ? [edge.sign] : []), ...measures.map((measure) => figure(edge, measure)), verdict(edge),
  ]);
  const headings = ["From", "", "To", ...(signed ? ["Sign"] : []), ...measures.map((measure) => MEASURES[measure]), ""];
  return table(headings, rows, 3);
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

const FEW_ROWS = 10;

function probabilities(node) {
  if (!node.rows) return [];
  const given = node.parents.map((parent) => nodes[parent].name);
  const count = (at) => (node.behind ? [node.behind[at].toLocaleString("en")] : []);
  const rows = node.rows.map((row, at) => [...parentStates(node, at), ...row.map((p) => p.toFixed(3)), ...count(at)]);
  const last = node.behind ? ["rows"] : [];
  const groups = [["Given", given.length], [`Chance that ${node.name} is`, node.states.length], ["From", last.length]];
  const made = table([...given, ...node.states, ...last], rows, given.length, groups);
  [...made.tBodies[0].rows].forEach((row, at) => {
    row.classList.toggle("thin", node.behind?.[at] < FEW_ROWS);
    node.rows[at].forEach((p, state) => (row.cells[given.length + state].style.background = `rgba(23, 121, 196, ${0.35 * p})`));
  });
  const remarks = [
    made.querySelector(".thin") ? `Lines in italics have fewer than ${FEW_ROWS} rows of their own, and lean on the others.` : "",
    node.allRows > rows.length ? `These are the first ${rows.length} of ${node.allRows.toLocaleString("en")} lines.` : "",
  ];
  return [
    element("h3", {}, given.length ? "Probabilities, given its parents" : "Probabilities"),
    element("div", { id: "probabilities", className: "scroll" }, made),
    element("p", { className: "quiet" }, remarks.join(" ")),
  ];
}

byId("edges").append(edgeTable(edges));
lines.forEach((line, at) => {
  const edge = edges[at];
  const [from, to] = edge.ends.map((end) => nodes[end].name);
  const known = measures.filter((measure) => measure in edge).map((measure) => `${measure} ${figure(edge, measure)}`);
  line.append(shape("title", {}, [`${from} ${arrow(edge)} ${to}`, verdict(edge), ...known].filter(Boolean).join(", ")));
});
