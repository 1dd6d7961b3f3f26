// One frame of the geometry picture. plot/space/drawing.py draws the same scene with Matplotlib.

import { drawGrid, drawTicks } from "./axes.js";
import { Labels } from "./labels.js";
import { drawNames } from "./names.js";
import { Pen } from "./pen.js";
import { FEW, LINKS, pointOf } from "./scene.js";
import { coordinates, number, visible } from "./text.js";

const ARROWS = 16; // candidates that get an arrow of their own

/**
 * `marks` is what the person has asked to see: `sectors`, `headToTail`, the word `found` and its
 * `nearest`, the `moved` words, the word `pointed` at, the `ghost` of one that is dragged, and a
 * `neural` model's best words.
 */
export class Drawing {
  notes = []; // labels of things other than words
  sumLabel = null;

  constructor({ context, camera, colours, cloud, words, scene, layout, marks, ratio }) {
    Object.assign(this, { context, camera, colours, cloud, words, scene, layout, marks, ratio });
    this.pen = new Pen(context, camera, colours);
    this.labels = new Labels(context, camera, colours);
    this.origin = camera.toScreen([0, 0]);
    this.far = Math.hypot(...this.origin) + camera.width + camera.height;
  }

  /** Draw it all, with no label in the box `covered`, if any. Returns the labels. */
  draw(covered) {
    const { context, camera, colours, scene } = this;
    context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    context.fillStyle = colours.paper;
    context.fillRect(0, 0, camera.width + 1, camera.height + 1);
    if (covered) this.labels.reserve(...covered);
    const ticks = drawGrid(this);
    if (scene.planar && this.marks.sectors) this.#sectors();
    if (scene.planar) this.#hull();
    this.cloud.draw(context, scene, camera, colours, this.ratio);
    this.#sum();
    this.#candidates();
    if (scene.level && scene.winner >= 0 && this.layout.way) this.#level();
    drawTicks(this, ticks);
    this.#markers();
    drawNames(this);
    return this.labels.placed;
  }

  #at(word) {
    return this.camera.toScreen(pointOf(this.scene, word));
  }

  /** The place `reach` pixels from the origin, at an angle in the plane. */
  #towards(angle, reach = this.far) {
    return [this.origin[0] + reach * Math.cos(angle), this.origin[1] - reach * Math.sin(angle)];
  }

  #line(start, end, look) {
    this.pen.line(start, end, look);
    this.labels.avoidLine(start, end);
  }

  #hull() {
    const { colours, pen } = this;
    const outline = this.scene.corners.map((word) => this.#at(word));
    pen.path(outline, { fill: colours.blue, alpha: 0.05 });
    pen.path(outline, { stroke: colours.muted, alpha: 0.7 });
    if (this.words.length > FEW) return;
    for (const [at, place] of outline.entries()) this.labels.avoidLine(outline.at(at - 1), place);
  }

  /** A corner wins the directions between the outward normals of its two edges. */
  #sectors() {
    const { scene, colours, camera, layout } = this;
    const corners = scene.corners.map((word) => pointOf(scene, word));
    const normal = ([x1, y1], [x2, y2]) => Math.atan2(x1 - x2, y2 - y1);
    const round = (angle) => (angle + 4 * Math.PI) % (2 * Math.PI);
    const heading = scene.inner && layout.way ? Math.atan2(layout.way[1], layout.way[0]) : null;
    const sectors = corners.map((corner, at) => {
      const start = normal(corners.at(at - 1), corner);
      const end = normal(corner, corners[(at + 1) % corners.length]);
      const angle = corners.length > 1 ? round(end - start) : 2 * Math.PI;
      const hit = heading !== null && round(heading - start + 1e-12) <= angle + 2e-12;
      return { start, angle, hit, at };
    });
    for (const { start, angle, hit, at } of sectors) {
      if (angle < 0.002 && !hit) continue; // too thin to see
      const rim = Array.from({ length: 9 }, (_, step) => start + (angle * step) / 8);
      const wedge = [this.origin, ...rim.map((turn) => this.#towards(turn, 1.1 * this.far))];
      if (hit || at % 2)
        this.pen.path(wedge, {
          fill: hit ? colours.gold : colours.muted,
          alpha: hit ? 0.22 : 0.08,
        });
      this.pen.line(this.origin, wedge[1], { stroke: colours.muted, alpha: 0.3 });
    }
    sectors.sort((a, b) => b.hit - a.hit || b.angle - a.angle);
    for (const { start, angle, at } of sectors.slice(0, 12)) {
      const edge = camera.clip(this.origin, this.#towards(start + angle / 2))?.[1];
      const text = `${visible(this.words[scene.corners[at]], 24)} wins${scene.inner ? "" : " under inner"}`;
      if (edge)
        this.notes.push({
          text,
          place: camera.clamp(edge, 24),
          colour: colours.muted,
          size: 11,
          gap: 0,
          minor: true,
        });
    }
  }

  #sum() {
    const { scene, colours, camera } = this;
    if (!scene.matched) return;
    const tip = camera.toScreen(this.layout.tip);
    this.pen.arrow(this.origin, tip, 2.6, { fill: colours.ink });
    this.labels.avoidLine(this.origin, tip);
    const length = Math.hypot(...scene.total) / scene.scale;
    const text = scene.planar ? `s = ${coordinates(scene.total)}` : `|s| = ${number(length)}`;
    this.sumLabel = { text, place: tip, colour: colours.ink, size: 12.5, gap: length ? 6 : 14 };
  }

  #candidates() {
    const { scene, colours, camera, pen } = this;
    const { headToTail } = this.marks;
    const each = Math.min(2.8, 6.6 / scene.counts[0]);
    for (const [at, word] of [...scene.entries.slice(0, ARROWS).entries()].reverse()) {
      const look = { fill: colours.orange, alpha: headToTail ? 0.3 : 1 };
      const width = Math.max(scene.counts[at] * each, 1.2);
      pen.arrow(this.origin, this.#at(word), width, look, this.cloud.radius + 1.5);
      if (at < 8) this.labels.avoidLine(this.origin, this.#at(word));
    }
    const joints = this.layout.joints.map((joint) => camera.toScreen(joint));
    for (const [at, end] of joints.slice(1).entries()) {
      pen.arrow(joints[at], end, 2.5, { fill: colours.orangeText });
      this.labels.avoidLine(joints[at], end);
      const rest = scene.entries.length - at;
      const own = `${number(scene.counts[at])} × ${visible(this.words[scene.entries[at]], 24)}`;
      this.notes.push({
        text: at === LINKS && rest > 1 ? `${number(rest)} more` : own,
        place: end.map((value, axis) => (value + joints[at][axis]) / 2),
        ...{ colour: colours.orangeText, size: 11, gap: 4, minor: joints.length > LINKS },
      });
    }
  }

  /** Where else a word would get the winner's score. */
  #level() {
    const { scene, colours, camera } = this;
    const look = { stroke: colours.ink, width: 1.4, dash: [7, 4] };
    const [[x, y], [wayX, wayY]] = [pointOf(scene, scene.winner), this.layout.way];
    if (scene.level === "rays") {
      const [own, heading] = [Math.atan2(y, x), Math.atan2(wayY, wayX)];
      for (const angle of x || y ? [own, 2 * heading - own] : []) {
        this.#line(this.origin, this.#towards(angle), look);
      }
      return;
    }
    const along = x * wayX + y * wayY;
    const foot = camera.toScreen([along * wayX, along * wayY]);
    const away = y * wayX - x * wayY > 0 ? 1 : -1; // the side on which the winner is not
    const at = (across, back = 0) => [
      foot[0] + away * across * wayY - back * wayX,
      foot[1] + away * across * wayX + back * wayY,
    ];
    this.#line(at(-this.far), at(this.far), look);
    this.pen.path([at(0, 9), at(9, 9), at(9)], { stroke: colours.ink, open: true });
    if (scene.planar && this.words.length > FEW) return; // in a crowd it would seem to name a word
    const text = `score ${number(scene.values[scene.winner])}`;
    this.notes.unshift({
      text,
      place: at(0.2 * camera.height),
      colour: colours.muted,
      size: 11.5,
      gap: 4,
      minor: true,
    });
  }

  #markers() {
    const { scene, colours, marks, pen, origin } = this;
    const ring = (place, radius, stroke, width) => {
      pen.circle(place, radius, { stroke: colours.paper, width: width + 2, alpha: 0.8 });
      pen.circle(place, radius, { stroke, width });
    };
    const keepClear = ([left, top], reach) =>
      this.labels.reserve(left - reach, top - reach, 2 * reach, 2 * reach);
    if (scene.matched && !this.layout.way) ring(origin, scene.unknown ? 11 : 6, colours.ink, 2.5);
    if (scene.unknown) pen.cross(origin, 4.5, { stroke: colours.orange, width: 3 });
    for (const word of marks.moved) ring(this.#at(word), this.cloud.radius + 3, colours.green, 1.5);
    for (const word of scene.discerns ? scene.tied : []) {
      if (word !== scene.winner) ring(this.#at(word), 10, colours.ink, 1.4);
    }
    for (const [rank, word] of marks.neural?.entries.entries() ?? []) {
      // The likelier, the larger. Around the star it must be large enough to be seen.
      const reach =
        word === scene.winner ? 19 : 7 + 9 * Math.sqrt(marks.neural.probabilities[rank]);
      pen.diamond(this.#at(word), reach, { stroke: colours.paper, width: 4, alpha: 0.8 });
      pen.diamond(this.#at(word), reach, { stroke: colours.violet, width: 2 });
    }
    if (scene.winner >= 0) {
      pen.star(this.#at(scene.winner), 12.5);
      keepClear(this.#at(scene.winner), 8);
    }
    if (marks.found >= 0) {
      const place = this.#at(marks.found);
      if (marks.found !== scene.winner) pen.circle(place, 3, { fill: colours.pink });
      ring(place, marks.found === scene.winner ? 15 : 10, colours.pink, 2.5);
      keepClear(place, 8);
    }
    if (marks.pointed >= 0) ring(this.#at(marks.pointed), this.cloud.radius + 4, colours.ink, 1.2);
    if (marks.ghost) ring(this.camera.toScreen(marks.ghost), 8, colours.green, 2);
  }
}
