// Which part of the graph is in view, and the ways to move it. A place is a middle, a width and a height.

const whole = { x: size[0] / 2, y: size[1] / 2, width: size[0], height: size[1] };
const places = boxes.map((box) => {
  const [x, y, width, height] = ["x", "y", "width", "height"].map((side) => box.querySelector("rect")[side].baseVal.value);
  return { x: x + width / 2, y: y + height / 2, width, height };
});
// Scales are screen pixels per unit of the drawing.
const LEGIBLE = 0.55;
const READABLE = 0.8;
const view = { x: 0, y: 0, width: 0, height: 0, scale: 1 };
const overview = byId("overview");
const inView = shape("rect", {});

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const scaleToFit = ({ width, height }) => Math.min(svg.clientWidth / width, svg.clientHeight / height, 1.5);
const sees = (place) =>
  2 * Math.abs(place.x - view.x) + place.width < view.width + 1 &&
  2 * Math.abs(place.y - view.y) + place.height < view.height + 1;
const pointIn = (drawing, { clientX, clientY }) =>
  new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());

// The view stops near the graph's border, so that no gesture can lose the graph.
function look({ x, y }, scale = view.scale) {
  if (!svg.clientWidth || !svg.clientHeight) return; // Hidden, so there is no scale.
  view.scale = clamp(scale, scaleToFit(whole) / 2, 6);
  view.width = svg.clientWidth / view.scale;
  view.height = svg.clientHeight / view.scale;
  const near = (at, middle, seen) => {
    const leeway = Math.abs(middle - seen / 2) + Math.min(seen, middle) / 5;
    return clamp(at, middle - leeway, middle + leeway);
  };
  view.x = near(x, whole.x, view.width);
  view.y = near(y, whole.y, view.height);
  const box = { x: view.x - view.width / 2, y: view.y - view.height / 2, width: view.width, height: view.height };
  svg.setAttribute("viewBox", Object.values(box).join(" "));
  for (const [side, value] of Object.entries(box)) inView.setAttribute(side, value);
  // The map is for graphs too large to read at once. On others it would only hide variables.
  overview.style.display = sees(whole) || scaleToFit(whole) >= LEGIBLE ? "none" : "";
}

const frame = (place) => look(place, scaleToFit(place));
const pan = (right, down) => look({ x: view.x + right / view.scale, y: view.y + down / view.scale });

function zoom(factor, pointer) {
  const fixed = pointer ? pointIn(svg, pointer) : { ...view };
  const before = { ...view };
  look(before, before.scale * factor);
  const shrink = before.scale / view.scale;
  look({ x: fixed.x + (before.x - fixed.x) * shrink, y: fixed.y + (before.y - fixed.y) * shrink });
}

function around(some, margin) {
  const span = (at, extent) => [
    Math.min(...some.map((place) => place[at] - place[extent] / 2)) - margin,
    Math.max(...some.map((place) => place[at] + place[extent] / 2)) + margin,
  ];
  const [[left, right], [top, bottom]] = [span("x", "width"), span("y", "height")];
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

// Brings all these variables into view. If that makes them small, they grow as far as they leave each other room.
function show(group) {
  const some = group.map((node) => places[node]);
  if (view.scale < LEGIBLE || !some.every(sees)) {
    const tight = around(some, 0);
    frame(around(some, 45 / Math.min(scaleToFit(tight), 1)));
  }
  for (const node of group) {
    const { x, y, width, height } = places[node];
    const room = some.filter((other) => other !== places[node]).map((other) => 1.9 * Math.max(
      Math.abs(other.x - x) / (other.width + width), Math.abs(other.y - y) / (other.height + height)));
    const toBorder = [(view.width - 2 * Math.abs(x - view.x)) / width, (view.height - 2 * Math.abs(y - view.y)) / height];
    boxes[node].style.scale = Math.max(1, Math.min(READABLE / view.scale, ...room, ...toBorder));
  }
}

function drawOverview() {
  const shrink = Math.min(190, svg.clientWidth / 4) / Math.max(whole.width, whole.height);
  overview.setAttribute("viewBox", `0 0 ${whole.width} ${whole.height}`);
  Object.assign(overview.style, { width: `${whole.width * shrink}px`, height: `${whole.height * shrink}px` });
  const curves = lines.map((line) => line.firstChild.getAttribute("d"));
  const dots = places.map(({ x, y, width }) => `M${x - width / 2} ${y}h${width}`);
  overview.append(shape("path", { d: curves.join("") }), shape("path", { d: dots.join(""), class: "dots" }), inView);
}

// The mouse

let dragged = 0;
svg.addEventListener("pointerdown", () => (dragged = 0));
svg.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1 || event.pointerType === "touch") return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  pan(-event.movementX, -event.movementY);
});
overview.onclick = (event) => look(pointIn(overview, event));
overview.onpointermove = (event) => {
  if (event.buttons === 1 && event.pointerType !== "touch") look(pointIn(overview, event));
};
svg.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), event);
}, { passive: false });
svg.addEventListener("dblclick", (event) => zoom(2, event));
byId("zoom-in").onclick = () => zoom(1.5);
byId("zoom-out").onclick = () => zoom(1 / 1.5);

// Fingers. One scrolls the page, or moves the graph sideways; two move and zoom the graph.

function gripOf({ touches }) {
  const [a, b] = [touches[0], touches[1] ?? touches[0]];
  const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  return { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2, spread };
}

let grip, sideways;
for (const type of ["touchstart", "touchend"]) {
  svg.addEventListener(type, (event) => {
    if (event.touches.length) [grip, sideways] = [gripOf(event), undefined];
  }, { passive: true });
}
svg.addEventListener("touchmove", (event) => {
  const now = gripOf(event);
  const [right, down] = [grip.clientX - now.clientX, grip.clientY - now.clientY];
  sideways ??= Math.abs(right) > Math.abs(down);
  if (now.spread && grip.spread) {
    if (event.cancelable) event.preventDefault();
    pan(right, down);
    zoom(now.spread / grip.spread, now);
  } else if (sideways) pan(right, 0);
  grip = now;
}, { passive: false });

drawOverview();
frame(whole);
if (view.scale < LEGIBLE) {
  // Too large to read at once, so start at the variable with the most edges.
  const degrees = nodes.map(() => 0);
  edges.forEach((edge) => edge.ends.forEach((end) => degrees[end]++));
  look(places[degrees.indexOf(Math.max(...degrees))], READABLE);
}
// A wide table in the panel narrows the graph, as turning a phone does. What was all in view stays so.
new ResizeObserver(() => {
  if (Math.abs(view.width * view.scale - svg.clientWidth) + Math.abs(view.height * view.scale - svg.clientHeight) < 1) return;
  if (!view.width || sees(whole)) frame(whole);
  else look(view);
}).observe(byId("graph"));
