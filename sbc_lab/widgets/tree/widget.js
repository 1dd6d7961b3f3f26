// The tree panel in a notebook: the boxes for a question, above the view of the kernel's walk.

import { element, fill, ownKeys } from "../shared/dom.js";
import { withUnsaved } from "../shared/unsaved.js";
import { treeView } from "./view.js";

function render({ model, el }) {
  const tree = model.get("tree");
  const view = treeView(tree, (changes) => {
    for (const [name, value] of Object.entries(changes)) model.set(name, value);
    model.save_changes();
  });

  function box(label, placeholder, more) {
    const onkeydown = (event) => event.key === "Enter" && !event.isComposing && ask.click();
    return element("input", { type: "text", "aria-label": label, placeholder, onkeydown, ...more });
  }
  const names = new Set([...tree.documents, ...tree.outline.map((row) => row.title)]);
  const choices = element(
    "datalist",
    { id: `sbc-${Math.random().toString(36).slice(2)}` },
    [...names].map((value) => value && element("option", { value })),
  );
  const boxes = {
    question: box("Question", "A question about the text"),
    options: box("Options", "Options, if any: one | two"),
    within: box("Within", "Within a section or document", { list: choices.id }),
  };
  const guess = element("input", { type: "checkbox" });
  const ask = element("button", { class: "sbc-primary", onclick: submit }, "Ask");
  const status = element("div", { class: "sbc-status", role: "status" });

  function submit() {
    if (model.get("status").working) return;
    const texts = Object.entries(boxes).map(([name, input]) => [name, input.value]);
    model.send({ ...Object.fromEntries(texts), guess: guess.checked });
  }

  // A box that holds the keyboard may already hold the next question.
  function showForm() {
    const form = model.get("form");
    for (const [name, input] of Object.entries(boxes)) {
      if (input !== document.activeElement) input.value = form[name] ?? "";
    }
    guess.checked = Boolean(form.guess);
  }

  function showStatus() {
    const { working, error } = model.get("status");
    fill(status, error ? element("span", { class: "sbc-error" }, error) : working);
    status.hidden = !(working || error);
    ask.setAttribute("aria-disabled", Boolean(working));
    view.element.setAttribute("aria-busy", Boolean(working));
  }

  const parts = ["shown", "page", "step", "node", "tab"];
  const show = () => view.show(Object.fromEntries(parts.map((name) => [name, model.get(name)])));
  for (const name of parts) model.on(`change:${name}`, show);
  model.on("change:form", showForm);
  model.on("change:status", showStatus);

  el.classList.add("sbc-tree", "sbc-controls");
  ownKeys(el);
  fill(
    el,
    element("div", { class: "sbc-row sbc-question" }, boxes.question, ask),
    element(
      "div",
      { class: "sbc-row sbc-settings" },
      [boxes.options, boxes.within, choices],
      element("label", {}, guess, "Guess if not found"),
    ),
    status,
    view.element,
  );
  showForm();
  showStatus();
  show();
  return view.close;
}

export default withUnsaved(render);
