// Elements in which a person's words stay text. Nothing here or elsewhere assigns to innerHTML.

const SVG = "http://www.w3.org/2000/svg";

/**
 * A new element. Attributes named like `onclick` are listeners, `true` sets a flag, and `false`,
 * `null` and `undefined` are left out. Children are elements, text or arrays of them.
 */
export function element(tag, attributes = {}, ...children) {
  return completed(document.createElement(tag), attributes, children);
}

/** The same, within an SVG picture. */
export function svg(tag, attributes = {}, ...children) {
  return completed(document.createElementNS(SVG, tag), attributes, children);
}

/** Replace the children of `parent`. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(present));
  return parent;
}

function completed(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (present(value)) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

function present(value) {
  return value !== null && value !== undefined && value !== false;
}

/** "1 match", "1,200 matches". */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
}

/**
 * A row of tabs that works with the arrow keys. `chosen(title)` is called when a person picks one.
 * Returns the row's element, and `select(title)`, which only changes the look.
 */
export function tabBar(titles, chosen) {
  const tabs = titles.map((title) =>
    element("button", { role: "tab", onclick: () => pick(title), onkeydown: step }, title),
  );

  function select(title) {
    tabs.forEach((tab, at) => {
      tab.setAttribute("aria-selected", titles[at] === title);
      tab.tabIndex = titles[at] === title ? 0 : -1;
    });
  }

  function pick(title) {
    select(title);
    chosen(title);
  }

  function step(event) {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!way) return;
    const at = (tabs.indexOf(event.target) + way + tabs.length) % tabs.length;
    tabs[at].focus();
    pick(titles[at]);
  }

  select(titles[0]);
  return { bar: element("div", { class: "sbc-tabs", role: "tablist" }, tabs), select };
}

/** Keep JupyterLab's shortcuts, such as the arrow keys and "d d", away from keys typed in `node`. */
export function ownKeys(node) {
  node.dataset.lmSuppressShortcuts = "true";
  node.addEventListener("keydown", (event) => event.stopPropagation());
}
