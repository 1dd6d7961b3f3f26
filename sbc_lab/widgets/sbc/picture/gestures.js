// What the mouse, a finger and the keys do to the picture. None of it waits for the kernel.

const CLICK = 3; // pixels that a press may stray and still be a click
const STEP = 40; // pixels that an arrow key pans
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function listen(picture) {
  const { canvas, camera } = picture;
  let press = null;

  function placeOf(event) {
    const box = canvas.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  function down(event) {
    if (event.button > 1 || press || !picture.scene) return;
    const start = placeOf(event);
    const { word, held } = picture.wordAt(start);
    const pans = event.shiftKey || event.button === 1;
    press = { id: event.pointerId, start, last: start, word: pans ? -1 : word };
    if (held && !pans) press.from = picture.placeOf(word);
    canvas.setPointerCapture(event.pointerId);
    canvas.focus({ preventScroll: true });
  }

  function move(event) {
    const place = placeOf(event);
    if (!press) return picture.hover(place);
    if (event.pointerId !== press.id) return;
    const [right, below] = [place[0] - press.start[0], place[1] - press.start[1]];
    press.strayed ||= Math.hypot(right, below) > CLICK;
    if (!press.strayed) return;
    picture.hover(null);
    canvas.style.cursor = press.from ? "move" : "grabbing";
    if (press.from) {
      picture.drag(press.word, camera.clamp([press.from[0] + right, press.from[1] + below], 4));
    } else {
      picture.look(() => camera.pan(place[0] - press.last[0], place[1] - press.last[1]));
    }
    press.last = place;
  }

  function up(event) {
    if (event.pointerId !== press?.id) return;
    const clicked = !press.strayed && event.type === "pointerup" ? press.word : -1;
    press = null;
    canvas.style.cursor = "";
    picture.drop();
    if (clicked >= 0) picture.pick(clicked);
  }

  /** Someone who is only scrolling past the picture must not be stopped by it. */
  function wheel(event) {
    if (!event.ctrlKey && !event.metaKey && document.activeElement !== canvas) return;
    event.preventDefault();
    const pinch = event.ctrlKey && Math.abs(event.deltaY) < 40; // it comes in small steps, with Ctrl
    const pixels = event.deltaY * (event.deltaMode ? 33 : pinch ? 5 : 1);
    const factor = 1.25 ** (-Math.min(Math.max(pixels, -300), 300) / 100);
    picture.hover(null);
    if (!press?.from) picture.look(() => camera.zoom(factor, placeOf(event)));
  }

  function key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !picture.scene) return;
    const way = ARROWS[event.key];
    if (way && event.shiftKey) picture.nudge(way);
    else if (way) picture.look(() => camera.pan(-STEP * way[0], -STEP * way[1]));
    else if (["+", "="].includes(event.key)) picture.look(() => camera.zoom(1.5));
    else if (event.key === "-") picture.look(() => camera.zoom(1 / 1.5));
    else if (["0", "Home"].includes(event.key)) picture.fit();
    else return;
    event.preventDefault();
  }

  canvas.addEventListener("pointerdown", down);
  canvas.addEventListener("pointermove", move);
  canvas.addEventListener("pointerup", up);
  canvas.addEventListener("pointercancel", up);
  canvas.addEventListener("pointerleave", () => picture.hover(null));
  canvas.addEventListener("wheel", wheel, { passive: false });
  canvas.addEventListener("keydown", key);
  canvas.addEventListener("keyup", (event) => event.key === "Shift" && !press && picture.drop());
  canvas.addEventListener("blur", () => press || picture.drop());
  // JupyterLab would take Shift and a press for a selection of cells.
  canvas.addEventListener("mousedown", (event) => event.preventDefault());
}
