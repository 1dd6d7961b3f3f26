// The tree panel with no kernel: a menu of the walks that were asked, above the view of one.

import { element, fill } from "../shared/dom.js";
import { treeView } from "./view.js";

export default function (el, { tree, walks, pages, tab }) {
  const state = {};
  const view = treeView(tree, change);

  function change(changes) {
    Object.assign(state, changes);
    view.show({ ...state, page: pages[state.node], sheet: sheet() });
  }

  function sheet() {
    const note = "This file holds only the pages that its answers cite.";
    return state.shown.sheets?.[state.place] ?? { place: state.place, note };
  }

  function choose(shown) {
    const node = shown.steps.at(-1)?.node ?? pages.length - 1;
    change({ shown, step: shown.steps.length, node, place: 0, tab });
  }

  const menu = element(
    "select",
    { "aria-label": "Question", onchange: () => choose(walks[menu.selectedIndex]) },
    walks.map((walk) => element("option", {}, walk.question)),
  );
  const note = "This page replays the walks that were asked. A new question needs sbc-lab.";
  fill(
    el,
    element(
      "div",
      { class: "sbc-tree sbc-controls" },
      element("div", { class: "sbc-row sbc-question", hidden: !walks[0].question }, menu),
      view.element,
      element("div", { class: "sbc-small" }, note),
    ),
  );
  choose(walks[0]);
}
