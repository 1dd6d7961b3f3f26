// Strokes and marks on a canvas, between screen places.

export class Pen {
  constructor(context, camera, colours) {
    Object.assign(this, { context, camera, colours });
  }

  /** Only the part in view is stroked: the dashes of a long line would each be worked out. */
  line(start, end, look) {
    const seen = this.camera.clip(start, end);
    if (seen) this.path(seen, { ...look, open: true });
  }

  path(places, look) {
    this.context.beginPath();
    for (const place of places) this.context.lineTo(...place);
    if (!look.open) this.context.closePath();
    this.#paint(look);
  }

  circle(place, radius, look) {
    this.context.beginPath();
    this.context.arc(...place, radius, 0, 2 * Math.PI);
    this.#paint(look);
  }

  /** It stops `short` pixels before its end, to leave room for a marker there. */
  arrow(start, end, width, look, short = 0) {
    const whole = Math.hypot(end[0] - start[0], end[1] - start[1]);
    if (whole < 1) return;
    const [x, y] = [(end[0] - start[0]) / whole, (end[1] - start[1]) / whole];
    const length = Math.max(whole - short, 0.6 * whole);
    const head = Math.min(6.5 + 1.7 * width, 0.7 * length);
    const [shaft, barb, neck] = [Math.min(width / 2, head / 4), 0.42 * head, length - head];
    const at = (along, aside) => [
      start[0] + along * x - aside * y,
      start[1] + along * y + aside * x,
    ];
    const side = (sign) => [at(0, sign * shaft), at(neck, sign * shaft), at(neck, sign * barb)];
    const outline = [...side(1), at(length, 0), ...side(-1).reverse()];
    this.path(outline, { stroke: this.colours.paper, width: 0.4, ...look });
  }

  star([left, top], radius) {
    const outline = Array.from({ length: 10 }, (_, at) => {
      const [reach, turn] = [at % 2 ? 0.42 * radius : radius, (at * Math.PI) / 5];
      return [left + reach * Math.sin(turn), top - reach * Math.cos(turn)];
    });
    this.path(outline, { fill: this.colours.gold, stroke: "#1b1f24", width: 1.2 });
  }

  diamond([left, top], reach, look) {
    const [across, down] = [
      [-reach, 0, reach, 0],
      [0, -reach, 0, reach],
    ];
    this.path(
      across.map((step, at) => [left + step, top + down[at]]),
      look,
    );
  }

  cross([left, top], reach, look) {
    for (const way of [-reach, reach])
      this.line([left - reach, top - way], [left + reach, top + way], look);
  }

  #paint({ fill, stroke, width = 1, alpha = 1, dash = [] }) {
    const { context } = this;
    Object.assign(context, { globalAlpha: alpha, lineWidth: width, lineJoin: "round" });
    context.setLineDash(dash);
    if (fill) Object.assign(context, { fillStyle: fill }).fill();
    if (stroke) Object.assign(context, { strokeStyle: stroke }).stroke();
    context.setLineDash([]);
    context.globalAlpha = 1;
  }
}
