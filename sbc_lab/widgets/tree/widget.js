// The tree panel in a notebook: the boxes for a question, above the view of the kernel's walk.

import { element, fill, ownKeys } from "../shared/dom.js";
import { withUnsaved } from "../shared/unsaved.js";
import { opener, readerRow, saveRow, textBox } from "./settings.js";
import { treeView } from "./view.js";

function render({ model, el }) {
  const tree = model.get("tree");
  const send = (message) => model.get("status").working || model.send(message);
  const thread = element("ol", { class: "sbc-thread", "aria-label": "Thread" });
  const view = treeView(tree, change, thread);

  function change(changes) {
    for (const [name, value] of Object.entries(changes)) model.set(name, value);
    model.save_changes();
  }

  const names = new Set([...tree.documents, ...tree.outline.map((row) => row.title)]);
  const choices = element(
    "datalist",
    { id: `sbc-${Math.random().toString(36).slice(2)}` },
    [...names].map((value) => value && element("option", { value })),
  );
  const ask = element("button", { class: "sbc-primary", onclick: submit }, "Ask");
  const afresh = element("button", { onclick: startAfresh }, "Start afresh");
  const boxes = {
    question: textBox("Question", ask),
    options: textBox("Options", ask, { placeholder: "Options, if any: one | two" }),
    within: textBox("Within", ask, { placeholder: "Within a section or file", list: choices.id }),
  };
  const guess = element("input", { type: "checkbox" });
  const status = element("div", { class: "sbc-status", role: "status" });
  const [reader, save] = [readerRow(model.get("first_reader"), send), saveRow(send)];

  function submit() {
    const texts = Object.entries(boxes).map(([name, input]) => [name, input.value]);
    send({ ...Object.fromEntries(texts), guess: guess.checked });
    boxes.question.select();
  }

  function startAfresh() {
    send({ type: "afresh" });
    boxes.question.value = "";
    boxes.question.focus();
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
    const { working, error, done } = model.get("status");
    fill(status, error ? element("span", { class: "sbc-error" }, error) : (working ?? done));
    status.hidden = !(working || error || done);
    ask.setAttribute("aria-disabled", Boolean(working));
    view.element.setAttribute("aria-busy", Boolean(working));
  }

  function showThread() {
    const turns = model.get("thread");
    const turn = ({ question, answer, shown }, number) => {
      const onclick = () => send({ type: "turn", number });
      const parts = [element("b", {}, question), element("span", {}, answer)];
      return element("li", {}, element("button", { onclick, "aria-pressed": `${shown}` }, parts));
    };
    fill(thread, turns.length > 1 && turns.map(turn));
    thread.scrollTop = thread.scrollHeight;
    afresh.hidden = !turns.length;
    boxes.question.placeholder = turns.length
      ? "A follow-up, such as “Why?”, or another question"
      : "A question about the text, or “Summarize chapter 2”";
  }

  const parts = ["shown", "page", "sheet", "step", "node", "place", "tab"];
  const show = () => view.show(Object.fromEntries(parts.map((name) => [name, model.get(name)])));
  for (const name of parts) model.on(`change:${name}`, show);
  model.on("change:form", showForm);
  model.on("change:status", showStatus);
  model.on("change:thread", showThread);

  el.classList.add("sbc-tree", "sbc-controls");
  ownKeys(el);
  fill(
    el,
    element("div", { class: "sbc-row sbc-question" }, boxes.question, ask, afresh),
    element(
      "div",
      { class: "sbc-row sbc-settings" },
      [boxes.within, choices, boxes.options],
      element("label", {}, guess, "Guess if not found"),
      [opener("Reader…", reader), opener("Save…", save)],
    ),
    [reader, save, status, view.element],
  );
  showForm();
  showStatus();
  showThread();
  show();
  return view.close;
}

export default withUnsaved(render);
