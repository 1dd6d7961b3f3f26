// The geometry picture: a canvas, the view of the scene on it, and the word that is being dragged.

import { element, fill } from "../../shared/dom.js";
import { keepPicture } from "../../shared/still.js";
import { Camera } from "./camera.js";
import { Cloud } from "./cloud.js";
import { Drawing } from "./drawing.js";
import { listen } from "./gestures.js";
import { FEW, layout, mover, pointOf } from "./scene.js";
import { number, visible } from "./text.js";
import { theme } from "./theme.js";

const GRIP = 11; // pixels within which the pointer is on a word
const KEYS =
  "Arrow keys pan, plus and minus zoom, 0 fits the view, and Shift with an arrow moves the word " +
  "that was found.";

export class Picture {
  camera = new Camera();
  scene = null;
  labels = [];
  marks = {
    sectors: false,
    headToTail: false,
    found: -1,
    nearest: [],
    moved: [],
    pointed: -1,
    neural: null,
  };
  #cloud = new Cloud();
  #theme = theme(() => this.#restyle());
  #colours = null;
  #layout = null;
  #ownView = false; // once a person has panned or zoomed, a plane's view stays theirs
  #dragged = null;
  #frame = 0;

  /** `tell.moved({word, point, axes, scale, held})` and `tell.picked(word)` report a person's acts. */
  constructor(words, tell) {
    Object.assign(this, { words, tell });
    const role = { role: "application", "aria-label": `The words as points. ${KEYS}` };
    this.canvas = element("canvas", { tabindex: 0, ...role });
    this.canvas.picture = this; // for the browser tests, which can't read a canvas
    this.tip = element("div", { class: "sbc-tip", hidden: true });
    const onclick = () => this.reveal(this.scene.winner);
    this.pointer = element("button", { class: "sbc-pointer", hidden: true, onclick });
    const button = (text, name, onclick) =>
      element("button", { title: name, "aria-label": name, onclick }, text);
    this.tools = element(
      "div",
      { class: "sbc-tools", "data-needs-no-kernel": true },
      button("+", "Zoom in", () => this.look(() => this.camera.zoom(1.5))),
      button("−", "Zoom out", () => this.look(() => this.camera.zoom(1 / 1.5))),
      button("Fit view", "Fit view", () => this.fit()),
    );
    const parts = [this.canvas, this.pointer, this.tip, this.#theme.probe];
    this.element = element("div", { class: "sbc-picture", "data-needs-no-kernel": true }, parts);
    this.resizing = new ResizeObserver(() => this.#resize());
    this.resizing.observe(this.canvas);
    listen(this);
  }

  close() {
    this.resizing.disconnect();
    this.#theme.close();
    cancelAnimationFrame(this.#frame);
  }

  /** Draw a new scene. After a drag, a plane's view stays as it is. */
  show(scene, { dragged = false } = {}) {
    this.#stage(scene);
    if (!this.#dragged) this.marks.ghost = null;
    if (!this.#dragged && (!scene.planar || !(dragged || this.#ownView))) this.fit();
    this.hover(null);
  }

  mark(marks) {
    Object.assign(this.marks, marks);
    if (!this.scene) return;
    if ("headToTail" in marks) this.#stage(this.scene);
    if ("headToTail" in marks && !this.#ownView) this.fit();
    this.#redraw();
  }

  fit() {
    this.#ownView = false;
    this.camera.fit(this.#layout.box);
    this.#redraw();
  }

  /** Move the camera by calling `change`. */
  look(change) {
    this.#ownView = true;
    change();
    this.#redraw();
  }

  reveal(word) {
    if (this.camera.shows(this.placeOf(word), 16)) return;
    this.look(() => this.camera.centre(pointOf(this.scene, word)));
  }

  placeOf(word) {
    return this.camera.toScreen(pointOf(this.scene, word));
  }

  /**
   * The word under a screen place, or -1, and whether a press there plainly holds it: it has the
   * ring or the star, or no other word is near. Among others a press pans, and a click picks.
   */
  wordAt(place) {
    const distance = (word) =>
      Math.hypot(...this.placeOf(word).map((at, axis) => at - place[axis]));
    const movable = this.#movable();
    const near = this.#cloud.near(place, GRIP);
    const few = this.words.length <= FEW;
    for (const word of [this.marks.found, this.scene.winner]) {
      const reach = few ? Math.min(near.distance + 1, GRIP) : GRIP;
      if (word >= 0 && distance(word) <= reach) return { word, held: movable };
    }
    const alone = near.count === 1 && near.distance <= this.#cloud.radius + 3;
    if (near.word >= 0 && (few || alone)) return { word: near.word, held: movable };
    const named = this.labels.find(
      ({ word, left, top, width, height }) =>
        word !== undefined &&
        (distance(word) <= 4 ||
          (Math.abs(place[0] - left - width / 2) < width / 2 &&
            Math.abs(place[1] - top - height / 2) < height / 2)),
    );
    return { word: named?.word ?? near.word, held: false };
  }

  hover(place) {
    const { word, held } = place && this.scene ? this.wordAt(place) : { word: -1 };
    this.tip.hidden = word < 0;
    if (place) this.canvas.style.cursor = held ? "move" : "";
    if (word !== this.marks.pointed) this.mark({ pointed: word });
    if (word < 0) return;
    const score = this.scene.values[word];
    fill(
      this.tip,
      element("b", {}, visible(this.words[word], 40)),
      Number.isNaN(score) ? ", no score" : `, score ${number(score)}`,
      element("div", { class: "sbc-small" }, held ? "Drag to move it" : "Click to pick it"),
    );
    const above = place[1] - this.tip.offsetHeight - 14;
    this.#put(this.tip, place[0] + 12, above < 0 ? place[1] + 18 : above);
  }

  pick(word) {
    if (!this.element.closest(".sbc-gone")) this.tell.picked(word);
  }

  /** Hold `word` at a screen place. Under the exact rule the picture follows at once. */
  drag(word, place) {
    const { scene } = this;
    const exact = scene.exact && scene.planar;
    const point = this.camera.toPlane(place).map((value) => (exact ? Math.round(value) : value));
    if (
      point.every((value, axis) => value === (this.#dragged?.point ?? pointOf(scene, word))[axis])
    )
      return;
    this.#dragged ??= {
      word,
      axes: scene.axes,
      scale: scene.scale,
      sceneAt: scene.inner && mover(scene, word),
    };
    this.#dragged.point = point;
    const { sceneAt, ...move } = this.#dragged;
    if (sceneAt)
      this.#stage({ ...sceneAt(point), axis: scene.planar ? "" : "view held while dragging" });
    const moved = sceneAt ? [...new Set([...this.marks.moved, word])] : this.marks.moved;
    this.mark({ moved, ghost: sceneAt ? null : point });
    this.tell.moved({ ...move, held: true });
  }

  drop() {
    if (!this.#dragged) return;
    const { sceneAt: _, ...move } = this.#dragged;
    this.#dragged = null;
    if (!this.camera.shows(this.placeOf(move.word))) this.fit(); // it snapped to beyond the edge
    this.tell.moved({ ...move, held: false });
  }

  /** Drag the word that was found one step: ten pixels, or a whole number where that is more. */
  nudge(way) {
    const word = this.#dragged?.word ?? this.marks.found;
    if (word < 0 || !this.#movable()) return;
    const { scene, camera } = this;
    const step = scene.exact && scene.planar ? Math.max(10, camera.scale) : 10;
    const from = camera.toScreen(this.#dragged?.point ?? pointOf(scene, word));
    this.drag(word, [from[0] + step * way[0], from[1] + step * way[1]]);
    this.reveal(word);
  }

  /** Not without a kernel, nor in a scene that is about to be replaced. */
  #movable() {
    return !this.element.closest(".sbc-gone, .sbc-stale");
  }

  #stage(scene) {
    this.scene = scene;
    this.#layout = layout(scene, this.marks.headToTail);
    this.#redraw();
  }

  #resize() {
    const { width, height } = this.canvas.getBoundingClientRect();
    if (!width || !height) return;
    Object.assign(this.camera, { width, height });
    if (this.scene && !this.#ownView) this.fit();
    this.#restyle();
  }

  #restyle() {
    this.#colours = null;
    this.#redraw();
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#colours ??= this.#theme.read();
      if (this.scene && this.#colours) this.#draw();
    });
  }

  #draw() {
    const { canvas, camera, words, scene, marks } = this;
    const ratio = window.devicePixelRatio || 1;
    const [width, height] = [camera.width, camera.height].map((size) => Math.round(size * ratio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.#pointAtWinner();
    const { hidden, offsetLeft, offsetTop, offsetWidth, offsetHeight } = this.pointer;
    const covered = !hidden && [offsetLeft, offsetTop, offsetWidth, offsetHeight];
    const parts = { context: canvas.getContext("2d"), colours: this.#colours, cloud: this.#cloud };
    const drawing = new Drawing({
      ...parts,
      camera,
      words,
      scene,
      layout: this.#layout,
      marks,
      ratio,
    });
    this.labels = drawing.draw(covered);
    if (marks.pointed < 0) keepPicture(canvas);
  }

  /** A button at the edge, on the way to a winner that is out of view. */
  #pointAtWinner() {
    const { camera, pointer } = this;
    const { winner } = this.scene;
    pointer.hidden = winner < 0 || camera.shows(this.placeOf(winner));
    if (pointer.hidden) return;
    const [middle, place] = [[camera.width / 2, camera.height / 2], this.placeOf(winner)];
    const angle = Math.atan2(place[1] - middle[1], place[0] - middle[0]);
    const word = visible(this.words[winner], 20);
    const text = `★ ${word} ${"→↘↓↙←↖↑↗".at(Math.round((4 * angle) / Math.PI))}`;
    if (pointer.textContent !== text) pointer.textContent = text;
    pointer.title = `Show the winner, ${word}`;
    const [left, top] = camera.clip(middle, place)?.[1] ?? middle;
    this.#put(pointer, left - pointer.offsetWidth / 2, top - pointer.offsetHeight / 2);
  }

  /** Place an element over the canvas, wholly inside it. */
  #put(part, left, top) {
    const within = (at, most) => `${Math.max(Math.min(at, most - 3), 3)}px`;
    part.style.left = within(left, this.camera.width - part.offsetWidth);
    part.style.top = within(top, this.camera.height - part.offsetHeight);
  }
}
