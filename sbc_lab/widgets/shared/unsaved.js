// The browser's half of unsaved.py: traits that come as messages, and never enter the model, which
// a notebook may store.

import { element, fill } from "./dom.js";

const WAITING = "This panel's contents come from the kernel, which is busy or not running.";

/** A widget whose `render` waits for the unsaved traits, and finds them in its `model` too. */
export function withUnsaved(render) {
  return () => {
    const contents = {};
    const changes = new EventTarget();
    let whole = false;

    function initialize({ model }) {
      model.on("msg:custom", (message, buffers) => {
        if (!message.contents || (whole && message.whole)) return;
        const binary = message.binary.map((name, at) => [name, buffers[at]]);
        const changed = { ...message.contents, ...Object.fromEntries(binary) };
        Object.assign(contents, changed);
        whole ||= message.whole;
        for (const name of Object.keys(changed)) changes.dispatchEvent(new Event(`change:${name}`));
        if (message.whole) changes.dispatchEvent(new Event("whole"));
      });
      try {
        model.send({ type: "contents" });
      } catch {
        // There is no kernel, as the view says.
      }
    }

    function renderWhenWhole({ model, el }) {
      const listening = new AbortController();
      const { signal } = listening;
      let close = null;
      const joined = {
        get: (name) => (name in contents ? contents[name] : model.get(name)),
        set: (name, value) => model.set(name, value),
        save_changes: () => model.save_changes(),
        send: (message) => model.send(message),
        on(event, action) {
          changes.addEventListener(event, () => action(), { signal });
          model.on(event, (...parts) => parts[0]?.contents || action(...parts));
        },
      };

      function start() {
        fill(el);
        close = render({ model: joined, el });
      }

      if (whole) start();
      else {
        fill(el, element("div", { class: "sbc-small" }, WAITING));
        changes.addEventListener("whole", start, { once: true, signal });
      }
      return () => {
        listening.abort();
        close?.();
      };
    }

    return { initialize, render: renderWhenWhole };
  };
}
