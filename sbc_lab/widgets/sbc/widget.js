// The explorer as a widget, whose answers come from Python: see `SpaceWidget` in explorer.py.

import { withUnsaved } from "../shared/unsaved.js";
import { Explorer } from "./view/explorer.js";

function render({ model, el }) {
  const fixed = { words: model.get("words"), examples: model.get("examples") };
  const explorer = new Explorer(el, fixed, (request) => model.send(request));
  const arrays = new WeakMap(); // an array that has not changed keeps its identity

  function floats(name) {
    const bytes = model.get(name);
    if (!arrays.has(bytes)) {
      const { buffer, byteOffset, byteLength } = bytes;
      arrays.set(bytes, new Float64Array(buffer.slice(byteOffset, byteOffset + byteLength)));
    }
    return arrays.get(bytes);
  }

  function receive() {
    const answer = model.get("answer");
    const scene = answer.scene && {
      ...answer.scene,
      points: floats("points"),
      values: floats("values"),
    };
    explorer.receive({ ...answer, scene });
  }

  model.on("change:answer", receive);
  model.on("msg:custom", ({ progress }) => explorer.progress(progress));
  const preparing = () => explorer.preparing(model.get("preparing"));
  model.on("change:preparing", preparing);
  preparing();
  receive();
  return () => explorer.close();
}

export default withUnsaved(render);
