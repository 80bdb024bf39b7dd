// Charts: of the search, and of a variable against each of its parents.

// An axis has a `label`, and perhaps `states`, `dates`, `whole`, or values that it must `span`.
function scaleOf(axis, values, start, end) {
  const all = axis.states ? [-0.5, axis.states.length - 0.5] : [...values, ...(axis.span ?? [])];
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const room = axis.states ? 0 : (most - least) * 0.04 || Math.abs(most) / 100 || 1;
  const [low, high] = [least - room, most + room];
  const place = (value) => start + ((value - low) / (high - low)) * (end - start);
  const ticks = axis.states?.map((state, at) => [at, state]) ?? (axis.dates ? dateTicks : numberTicks)(low, high, axis.whole);
  return { place, ticks };
}

function numberTicks(low, high, whole) {
  const rough = Math.max((high - low) / 6, whole ? 1 : 0);
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((step) => step >= rough);
  const first = Math.ceil(low / step);
  const extreme = step >= 1e6 || step < 1e-4;
  const format = extreme ? { notation: "scientific", maximumSignificantDigits: 6 } : { maximumFractionDigits: 4, useGrouping: Math.max(high, -low) >= 1e4 };
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step + 0)
    .map((value) => [value, value.toLocaleString("en", format)]);
}

const dateText = (seconds, clock) => new Date(seconds * 1000).toISOString().slice(0, clock ? 16 : 10).replace("T", " ");

function dateTicks(low, high) {
  const clock = high - low < 3 * 86400;
  const shares = clock ? [0.25, 0.75] : [0.15, 0.5, 0.85];
  return shares.map((share) => low + share * (high - low)).map((seconds) => [seconds, dateText(seconds, clock)]);
}

const shortened = (text, letters) => (text.length <= letters ? text : `${text.slice(0, Math.max(letters - 1, 0))}…`);

// A series has `x` and `y`, and perhaps a `name`, and a range from `low` to `high`.
function chart({ title, x: across, y: up, series }, width, height) {
  const y = scaleOf(up, series.flatMap((own) => [...own.y, ...(own.low ?? []), ...(own.high ?? [])]), height - 38, 8);
  const [left, right, bottom] = [12 + 6.2 * Math.max(...y.ticks.map(([, text]) => text.length)), width - 14, height - 38];
  const x = scaleOf(across, series.flatMap((own) => own.x), left, right);
  const text = (x, y, anchor, ...content) => shape("text", { x, y, "text-anchor": anchor }, ...content);
  const letters = across.states ? Math.floor((right - left) / x.ticks.length / 6) : Infinity;
  const drawing = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    ...y.ticks.flatMap(([at, label]) =>
      [shape("path", { d: `M${left} ${y.place(at)}H${right}` }), text(left - 6, y.place(at) + 3, "end", label)]),
    ...x.ticks.flatMap(([at, label]) => [
      shape("path", { d: `M${x.place(at)} 8V${bottom}` }),
      text(x.place(at), bottom + 14, "middle", shortened(label, letters), shape("title", {}, label)),
    ]),
    text((left + right) / 2, height - 6, "middle", across.label),
    ...series.flatMap((own, at) => marks(own, x, y, palette[at % palette.length], across.states)).reverse());
  const keys = series.map(({ name }, at) =>
    element("li", {}, element("i", { style: `background: ${palette[at % palette.length]}` }), ` ${name}`));
  const legend = series.length > 1 ? [element("ul", { className: "legend" }, ...keys)] : [];
  return element("figure", { className: "chart" }, element("figcaption", {}, title), drawing, ...legend);
}

// A line in its band; or, over states, which have nothing between them, dots on their bars.
function marks(own, x, y, colour, apart) {
  const points = (values) => values.map((value, at) => `${x.place(own.x[at])},${y.place(value)}`);
  const [middle, low, high] = [own.y, own.low ?? [], own.high ?? []].map(points);
  const pen = { stroke: colour, fill: colour };
  if (apart || middle.length === 1) {
    return [
      ...middle.map((point) => shape("polyline", { ...pen, points: `${point} ${point}`, class: "dot" })),
      ...low.map((point, at) => shape("polyline", { ...pen, points: `${point} ${high[at]}`, class: "bar" })),
    ];
  }
  const line = shape("polyline", { ...pen, points: middle.join(" ") }, shape("title", {}, own.name ?? "mean"));
  return [line, shape("polygon", { fill: colour, points: [...low, ...high.reverse()].join(" ") })];
}

function spread({ quantiles, dates }) {
  if (!quantiles) return [];
  const clock = quantiles[2] - quantiles[0] < 3 * 86400;
  const [low, median, high] = quantiles.map((value) => (dates ? dateText(value, clock) : String(value)));
  return [element("p", { id: "spread" }, `As fitted, the median is ${median} and the middle 80% lie from ${low} to ${high}.`)];
}

// All pictures of a variable share one vertical axis, so that its parents can be compared.
function pictures(node) {
  if (!node.curves?.length) return [];
  const all = node.curves.flatMap(({ series }) => series).flatMap((own) => [...own.y, ...(own.low ?? []), ...(own.high ?? [])]);
  const { rating } = node.curves[0];
  const span = [Math.min(...all, ...(node.numeric ? [] : [0])), Math.max(...all)];
  const y = rating ? { states: node.states.map((state) => shortened(state, 12)) } : { dates: node.numeric && node.dates, span };
  const charts = node.curves.map(({ series }, at) => {
    const { name, numeric, dates, states } = nodes[node.parents[at]];
    const what = node.numeric || rating ? node.name : series.length > 1 ? `Chances of ${node.name}` : `Chance that ${node.name} is ${series[0].name}`;
    return chart({ title: `${what}, by ${name}`, x: numeric ? { label: name, dates } : { label: name, states }, y, series }, 340, 190);
  });
  const explanation = [
    node.numeric ? "The fitted mean, and the range of the middle 80%." : `The fitted ${rating ? "mean rating" : "probabilities"}.`,
    charts.length > 1 ? "Each picture varies one parent, and leaves the others as they occur." : "",
  ];
  return [element("h3", {}, "Against its parents"), element("p", { className: "quiet" }, explanation.join(" ")), ...charts];
}

for (const [id, charts] of Object.entries(search)) {
  const width = Math.min(520, document.body.clientWidth - 20);
  byId(id)?.append(...charts.map((own) => chart({ ...own, x: { label: "generation", whole: true, span: [0, 1] } }, width, 250)));
}
