// The page's colours, for a canvas, which can't use CSS variables itself.

import { element } from "../../shared/dom.js";

const NAMES = ["paper", "ink", "muted", "faint", "blue", "orange", "green", "pink", "gold"];

/**
 * An element to put beside the canvas, and `read()` for the colours. `changed` is called whenever
 * the colours are no longer those last read, until `close()`.
 *
 * A theme comes from the system's setting, an attribute of <html> or <body>, or a new stylesheet,
 * so these are watched. A CSS transition would miss changes: JupyterLab hides the page while it
 * changes the theme, and that cancels transitions.
 */
export function theme(changed) {
  const probe = element("span", { hidden: true });
  let last = null;

  function colour(name) {
    probe.style.color = `var(--sbc-${name})`;
    return getComputedStyle(probe).color;
  }

  /** Null until the element is on the page and the stylesheets have come. */
  function colours() {
    const style = getComputedStyle(probe);
    if (!style.getPropertyValue("--sbc-paper") || !style.getPropertyValue("--sbc-score-0"))
      return null;
    return {
      ...Object.fromEntries(NAMES.map((name) => [name, colour(name)])),
      violet: colour("violet"),
      orangeText: colour("orange-text"),
      ramp: [0, 1, 2, 3, 4].map((stop) => colour(`score-${stop}`)),
      font: style.fontFamily,
    };
  }

  function read() {
    last = colours();
    return last;
  }

  function check() {
    if (JSON.stringify(colours()) !== JSON.stringify(last)) changed();
  }

  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", check);
  const page = new MutationObserver(check);
  page.observe(document.documentElement, { attributes: true });
  page.observe(document.body, { attributes: true });
  page.observe(document.head, { childList: true });

  function close() {
    system.removeEventListener("change", check);
    page.disconnect();
  }

  return { probe, read, close };
}
