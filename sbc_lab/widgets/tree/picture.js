// The scene of plot/walks/scene.py in SVG. Each state is drawn anew, so nothing stays behind.

import { element, fill, svg } from "../shared/dom.js";
import { keepPicture } from "../shared/still.js";
import { fitted, labeller, textWidth } from "./lettering.js";

const MARGIN = 12;
const STAR = "M0-10 2.4-3.2 9.5-3.1 3.8 1.2 5.9 8.1 0 4-5.9 8.1-3.8 1.2-9.5-3.1-2.4-3.2Z";
const circle = (r) => `M${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const SHAPES = {
  visited: circle(4.5),
  "leaf left": "M-4-4 4 4M-4 4 4-4",
  gathered: "M-4.5-4.5h9v9h-9Z",
  "answer held": "M0-6 6 0 0 6-6 0Z",
  answer: STAR,
  "weak answer": circle(6.5),
};

/** `chosen(node)` is called for a click on a node or on the strip, and for the arrow keys. */
export function treePicture(tree, chosen) {
  const hint = "Click a node or the strip, or use the arrow keys.";
  const drawing = svg("svg", {
    class: "sbc-tree-picture",
    tabindex: 0,
    role: "application",
    "aria-label": `The tree and the walk. ${hint}`,
    onclick: (event) => chosen(nodeAt(event)),
    onkeydown: moved,
    onpointermove: (event) => fill(under, described(nodeAt(event))),
    onpointerleave: () => fill(under, hint),
  });
  const key = element("div", { class: "sbc-small sbc-key" });
  const under = element("div", { class: "sbc-small sbc-under" }, hint);
  const frame = element("div", { class: "sbc-frame" }, drawing);
  let state = null;
  let at = null;

  function nodeAt(event) {
    const box = drawing.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    if (y >= at.strip - 4) return tree.cuts.findLastIndex((cut) => at.across(cut) <= x) + 1;
    const away = at.places.map((place) => Math.hypot(place[0] - x, place[1] - y));
    return away.reduce((best, distance, node) => (distance < away[best] ? node : best), 0);
  }

  function described(node) {
    let titled = node;
    while (titled !== null && !tree.titles.has(titled)) titled = tree.parents[titled];
    const title = titled === null ? "" : `: ${tree.titles.get(titled)}`;
    return `${node < tree.leaves ? "Leaf" : "Node"} ${node}${title}`;
  }

  function moved(event) {
    const { node, scene } = state;
    const depth = (one) => (one === tree.root ? 0 : 1 + depth(tree.parents[one]));
    const row = (one) => (one < tree.leaves ? -1 : depth(one));
    const level = [...scene.x.keys()].filter((other) => row(other) === row(node));
    level.sort((a, b) => scene.x[a] - scene.x[b]);
    const ways = {
      ArrowUp: tree.parents[node],
      ArrowDown: tree.children[node][0],
      ArrowLeft: level[level.indexOf(node) - 1],
      ArrowRight: level[level.indexOf(node) + 1],
    };
    if (!(event.key in ways)) return;
    event.preventDefault();
    chosen(ways[event.key] ?? node);
  }

  function draw() {
    const [width, height] = [frame.clientWidth, frame.clientHeight];
    if (!state || !width) return;
    const { scene, step, node } = state;
    const now = (items) => items.filter((item) => item.since <= step && step < item.until);
    const [arrows, marks, read] = [now(scene.arrows), now(scene.marks), now(scene.stretches)];
    at = geometry(tree, scene, width, height);
    const labels = labeller(width, at.strip);
    for (const mark of marks) labels.avoid(at.places[mark.node], mark.kind === "visited" ? 4 : 7);
    const curves = arrows.map((arrow) => ({ ...arrow, ...curve(arrow, at.places) }));
    const links = curves.filter((arrow) => arrow.kind === "link");
    for (const link of links) labels.spare(link.points);
    const wanted = [
      ...links,
      ...now(scene.notes)
        .reverse()
        .map(({ label, node }) => ({ label, kind: "note", middle: at.places[node] })),
      ...curves.filter((arrow) => arrow.kind !== "link"),
    ];
    drawing.classList.toggle("sbc-crowded", scene.crowded);
    fill(
      drawing,
      branches(tree, scene, at),
      strip(tree, read, at),
      svg("text", { x: width / 2, y: height - 4, class: "sbc-caption" }, scene.captions[step]),
      curves.map(({ kind, path, head }) => arrowShape(kind, path, head)),
      marks.map((mark) => markShape(mark.kind, at.places[mark.node])),
      svg("circle", { cx: at.places[node][0], cy: at.places[node][1], r: 11, class: "sbc-ring" }),
      wanted.map(labels.place),
    );
    fill(key, keyEntries(tree, scene));
    keepPicture(drawing);
  }

  function show(scene, step, node) {
    if (state?.scene === scene && state.step === step && state.node === node) return;
    state = { scene, step, node };
    draw();
  }

  const resized = new ResizeObserver(draw);
  resized.observe(frame);
  return { element: [frame, key, under], show, close: () => resized.disconnect() };
}

/** Where things are, in pixels. Under the strip stand the sections, and then the caption. */
function geometry(tree, scene, width, height) {
  const strip = height - (tree.bands.length ? 88 : 34);
  const across = (share) => MARGIN + share * (width - 2 * MARGIN);
  const leaves = strip - Math.max(0.09 * width, 36);
  const places = scene.x.map((x, node) => [across(x), leaves - scene.y[node] * (leaves - 14)]);
  return { width, strip, across, places };
}

/** All edges as one path, and the nodes as a path for each size of dot. */
function branches(tree, scene, { places, width }) {
  const dots = new Map();
  const edges = places.map((place, node) => {
    const size = Math.round(Math.min(Math.max(0.6 * scene.room[node] * width, 1), 6));
    dots.set(size, `${dots.get(size) ?? ""}M${place}h0`);
    return node === tree.root ? "" : `M${place}L${places[tree.parents[node]]}`;
  });
  const thin = tree.leaves > width / 4;
  return [
    svg("path", { d: edges.join(""), class: "sbc-edges", "stroke-width": thin ? 0.7 : 1 }),
    [...dots].map(([size, d]) =>
      svg("path", { d, class: "sbc-dots", "stroke-width": size, "stroke-linecap": "round" }),
    ),
  ];
}

function strip(tree, stretches, { across, strip: top, places, width }) {
  const box = ({ start, end }, y, height, name) => {
    const size = Math.max(across(end) - across(start), name === "sbc-band" ? 0 : 2);
    return svg("rect", { x: across(start), y, width: size, height, class: name });
  };
  const cuts = tree.cuts.length < width / 5 ? tree.cuts : [];
  const bands = tree.bands.map((band) => {
    const lines = fitted(band.name, across(band.end) - across(band.start) - 3, 10, 2);
    const x = across((band.start + band.end) / 2);
    const y = (line) => top + 32 + 11 * (line - (lines.length - 1) / 2);
    const name = lines.map((text, line) => svg("text", { x, y: y(line) }, text));
    return svg("g", {}, box(band, top + 14, 28, "sbc-band"), name);
  });
  const read = stretches.map((stretch) => {
    const points = `${places[stretch.leaf]} ${across(stretch.start)},${top} ${across(stretch.end)},${top}`;
    const look = { class: stretch.cited ? "sbc-cited" : "sbc-read" };
    return svg("g", look, svg("polygon", { points }), box(stretch, top, 14));
  });
  return [
    box({ start: 0, end: 1 }, top, 14, "sbc-strip"),
    svg("path", { d: cuts.map((cut) => `M${across(cut)} ${top}v14`).join(""), class: "sbc-cuts" }),
    svg("g", { class: "sbc-bands" }, bands),
    read,
    sectionNames(stretches, across, top + 42, width),
  ];
}

/** Under the strip, in up to two rows, the sections in which text was read. */
function sectionNames(stretches, across, top, width) {
  const rows = [[], []];
  const named = new Set([""]);
  return [...stretches]
    .sort((a, b) => b.cited - a.cited)
    .map(({ name, start, end, cited }) => {
      if (named.has(name)) return null;
      named.add(name);
      const [text = ""] = fitted(name, Math.max(0.6 * width, 270), 11, 1);
      const [x, half] = [across((start + end) / 2), textWidth(text, 11) / 2 + 5];
      const centre = Math.min(Math.max(x, half), width - half);
      const free = (row) => row.every(([other, reach]) => Math.abs(centre - other) >= half + reach);
      const row = rows.findIndex(free);
      if (row < 0) return null;
      rows[row].push([centre, half]);
      return svg(
        "g",
        { class: `sbc-section ${cited ? "sbc-cited" : "sbc-read"}` },
        svg("path", { d: `M${x} ${top - 2}v5` }),
        svg("text", { x: centre, y: top + 13 * (row + 1) }, text),
      );
    });
}

/** An arrow's path, kept clear of its nodes, with its head, its label's place and some points. */
function curve({ kind, start, end, bend, along }, places) {
  const [a, b] = [places[start], places[end]];
  const control = [
    (a[0] + b[0]) / 2 + bend * (a[1] - b[1]),
    (a[1] + b[1]) / 2 + bend * (b[0] - a[0]),
  ];
  const nearer = ([x, y], pixels) => {
    const share = Math.min(pixels / Math.hypot(control[0] - x, control[1] - y), 0.6) || 0;
    return [x + share * (control[0] - x), y + share * (control[1] - y)];
  };
  const [from, to] = [nearer(a, 6), nearer(b, 11)];
  const point = (t) =>
    control.map((pull, at) => (1 - t) ** 2 * from[at] + 2 * t * (1 - t) * pull + t * t * to[at]);
  const degrees = (Math.atan2(b[1] - control[1], b[0] - control[0]) * 180) / Math.PI;
  return {
    path: `M${from}Q${control} ${to}`,
    head: `translate(${nearer(b, 7)}) rotate(${degrees})`,
    steep: kind !== "link" && Math.abs(b[1] - a[1]) > Math.abs(b[0] - a[0]) / 2,
    middle: point(along),
    points: Array.from({ length: 40 }, (_, at) => point(at / 40)),
  };
}

function arrowShape(kind, d, transform) {
  const points = kind === "jump" ? "0,0 -6,2.5 -6,-2.5" : "0,0 -8,3.5 -8,-3.5";
  const head = transform && svg("polygon", { points, transform });
  return svg("g", { class: "sbc-arrow", "data-kind": kind }, svg("path", { d }), head);
}

function markShape(kind, place) {
  const transform = `translate(${place})`;
  return svg("path", { d: SHAPES[kind], transform, class: "sbc-mark", "data-kind": kind });
}

/** The key names what the whole walk holds, so that it stands still while the steps change. */
function keyEntries(tree, scene) {
  const kinds = (items) => [...new Set(items.map((item) => item.kind))];
  const last = Math.max(...scene.marks.map((mark) => mark.until));
  const marks = scene.marks.filter((mark) => mark.until === last && mark.kind !== "visited");
  const read = scene.stretches.filter((stretch) => stretch.until === last);
  const patch = (look) =>
    svg("g", { class: look }, svg("rect", { x: -3, y: -8, width: 6, height: 16 }));
  const entry = (shape, name) =>
    element("span", {}, svg("svg", { viewBox: "-11 -11 22 22" }, shape), name);
  return [
    kinds(scene.arrows).map((kind) => entry(arrowShape(kind, "M-11 0h22"), tree.arrowNames[kind])),
    kinds(marks).map((kind) => entry(markShape(kind, [0, 0]), kind)),
    read.some(({ cited }) => cited) && entry(patch("sbc-cited"), "answer’s text"),
    read.some(({ cited }) => !cited) && entry(patch("sbc-read"), "text read"),
  ];
}
