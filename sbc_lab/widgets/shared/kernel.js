// A panel's link to its kernel: says when the kernel is gone or silent, and hands it the picture
// for the saved notebook.

import { element } from "./dom.js";

const PATIENCE = 2500; // milliseconds without an answer before the panel says so
const ENDED = ["restarting", "autorestarting", "terminating", "dead"];
const GONE =
  "The kernel is gone, so this is its last answer. To go on, choose Run All Cells in the Run menu.";
const SILENT = "Waiting for the kernel, which is busy or has stopped. This is its last answer.";

function render({ model, el }) {
  const notice = element("div", { class: "sbc-notice", role: "status", hidden: true });
  el.append(notice);
  const listening = new AbortController();
  const panel = () => el.closest(".sbc-panel");
  let timer = null;
  let gone = false;

  function say(text) {
    notice.textContent = text;
    notice.hidden = !text;
  }

  function end() {
    gone = true;
    clearTimeout(timer);
    say(GONE);
    panel()?.classList.add("sbc-gone");
    for (const control of panel()?.querySelectorAll("input, select, textarea, button") ?? []) {
      if (!control.closest("[data-needs-no-kernel]")) control.disabled = true;
    }
  }

  function send(message, buffers) {
    try {
      if (!gone) model.send(message, undefined, buffers);
    } catch {
      end();
    }
  }

  function ping() {
    if (timer !== null || gone) return;
    timer = setTimeout(() => say(SILENT), PATIENCE);
    send({ type: "ping" });
  }

  model.on("msg:custom", () => {
    clearTimeout(timer);
    timer = null;
    if (!gone) say("");
  });

  // JupyterLab tells when a kernel ends. Elsewhere only the unanswered ping does.
  const kernel = model.widget_manager?.kernel;
  const statusChanged = (_, status) => ENDED.includes(status) && end();
  kernel?.statusChanged?.connect(statusChanged);
  kernel?.disposed?.connect(end);

  // The panel's element does not hold this one yet, so events are caught at the document.
  function listen(type, action) {
    const inPanel = (event) => panel()?.contains(event.target) && action(event);
    document.addEventListener(type, inPanel, { capture: true, signal: listening.signal });
  }
  for (const type of ["input", "change", "click", "sbc-request"]) {
    listen(type, (event) => event.target.closest("[data-needs-no-kernel]") || ping());
  }
  listen("sbc-picture", ({ detail }) => {
    const caption = panel().querySelector("[data-caption]")?.dataset.caption ?? "";
    send({ type: "picture", caption }, [detail]);
  });

  return () => {
    listening.abort();
    clearTimeout(timer);
    kernel?.statusChanged?.disconnect(statusChanged);
    kernel?.disposed?.disconnect(end);
  };
}

export default { render };
