// The two rows that open under the question: one to choose the reader, and one to save.

import { element } from "../shared/dom.js";

// For each kind of reader, its label and the hints of the boxes that it needs.
const READERS = {
  lexical: ["Passages, with no model", {}],
  extractive: ["Question-answering encoder", { name: "deepset/tinyroberta-squad2, or another" }],
  local: ["Model on this machine", { name: "Such as google/flan-t5-base" }],
  server: [
    "Server",
    {
      address: "http://localhost:11434/v1",
      name: "Model, if it has several",
      window: "Window, if not stated",
    },
  ],
};
const BOXES = { address: "Address", name: "Model", window: "Window" };

/** A box in which Enter presses `button`. */
export function textBox(label, button, more) {
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && button.click();
  return element("input", { type: "text", "aria-label": label, onkeydown, ...more });
}

/** `first` names the reader that the panel was opened with, unless that is the default. */
export function readerRow(first, send) {
  const kinds = { ...(first && { first: [first, {}] }), ...READERS };
  const use = element("button", { onclick: submit }, "Use");
  const boxes = Object.entries(BOXES).map(([name, label]) => [name, textBox(label, use)]);
  const menu = element(
    "select",
    { "aria-label": "Kind of reader", onchange: showBoxes },
    Object.entries(kinds).map(([value, [label]]) => element("option", { value }, label)),
  );

  function showBoxes() {
    const hints = kinds[menu.value][1];
    for (const [name, box] of boxes) {
      Object.assign(box, { hidden: !hints[name], placeholder: hints[name] ?? "", value: "" });
    }
  }

  function submit() {
    const texts = Object.fromEntries(boxes.map(([name, box]) => [name, box.value]));
    send({ type: "reader", kind: menu.value, ...texts });
  }

  showBoxes();
  return row([menu, boxes.map(([, box]) => box), use]);
}

export function saveRow(send) {
  const saving = (what, label) =>
    element("button", { onclick: () => send({ type: "save", what, path: path.value }) }, label);
  const tree = saving("tree", "Save the tree");
  const path = textBox("File name", tree, { placeholder: "A file name, such as library" });
  return row([path, tree, saving("report", "Save a report of the answers")]);
}

const row = (parts) => element("div", { class: "sbc-row sbc-settings", hidden: true }, parts);

/** A button that shows and hides a row. */
export function opener(label, opened) {
  const onclick = () => {
    opened.hidden = !opened.hidden;
    button.setAttribute("aria-expanded", !opened.hidden);
  };
  const button = element("button", { "aria-expanded": "false", onclick }, label);
  return button;
}
