// One walk on show: its answer over the tabs, and beside them its picture and a slider.

import { element, fill, tabBar } from "../shared/dom.js";
import { treePicture } from "./picture.js";
import { answerTab, leadsTab, nodeTab, outlineTab, pageTab, stepTab } from "./tabs.js";

const TABS = ["Answer", "Page", "Leads", "Step", "Node", "Outline"];
const PACE = 900; // milliseconds a step, in a replay

/**
 * `show({shown, page, sheet, step, node, place, tab})` draws a state. What a person does is only
 * reported, to `change({...})`, which is to call `show` again. `below` stands under the picture.
 */
export function treeView(tree, change, below) {
  const root = tree.parents.length - 1;
  const children = tree.parents.map(() => []);
  tree.parents.forEach((parent, node) => {
    children[parent]?.push(node);
  });
  const titles = new Map(tree.outline.map((row) => [row.node, row.title]));
  tree = { ...tree, root, children, titles };
  let state = {};
  let replay = null;

  const open = (node) => change({ node, tab: "Node" });
  const point = (node) => change({ node });
  const turn = (place) => change({ place, tab: "Page" });

  function goTo(step) {
    const { steps } = state.shown;
    if (step < 0 || step > steps.length) return;
    change({ step, node: steps[step - 1]?.node ?? root, tab: "Step" });
  }

  function stop() {
    clearInterval(replay);
    replay = null;
    play.textContent = "Replay";
  }

  function start() {
    goTo(0);
    play.textContent = "Pause";
    replay = setInterval(() => {
      if (state.step < state.shown.steps.length) return goTo(state.step + 1);
      stop();
      change({ tab: "Answer" });
    }, PACE);
  }

  function stepTo(step) {
    stop();
    goTo(step);
  }

  const stepper = (label, text, by) =>
    element("button", { "aria-label": label, onclick: () => stepTo(state.step + by) }, text);
  const back = stepper("The step before", "‹", -1);
  const on = stepper("The next step", "›", 1);
  const play = element("button", { onclick: () => (replay ? stop() : start()) }, "Replay");
  const slider = element("input", {
    type: "range",
    "aria-label": "Step",
    oninput: () => stepTo(slider.valueAsNumber),
  });
  const count = element("span", { class: "sbc-count" });
  const stepping = element("div", { class: "sbc-row sbc-stepping", "data-needs-no-kernel": true }, [
    play,
    back,
    slider,
    on,
    count,
  ]);
  const number = element("input", {
    type: "number",
    min: 0,
    max: root,
    required: true,
    onchange: () => number.reportValidity() && open(number.valueAsNumber),
  });
  const numbered = element("label", {}, "Node", number);
  const headline = element("div", { class: "sbc-verdict", "aria-live": "polite" });
  const picture = treePicture(tree, open);
  const tabs = tabBar(
    TABS.filter((tab) => tab !== "Page" || tree.paged),
    (tab) => change({ tab }),
  );
  tabs.bar.dataset.needsNoKernel = "";
  const reading = element("div", { class: "sbc-reading", role: "tabpanel", tabindex: 0 });
  const outline = outlineTab(tree, point, open);

  /** The open tab's content, and the parts of the state that it depends on. */
  function content({ shown, page, sheet, step, node, place, tab }) {
    if (tab === "Answer") return [[shown], () => answerTab(shown, point, turn)];
    if (tab === "Page") return [[shown, place, sheet], () => pageTab(shown, place, sheet, turn)];
    if (tab === "Leads") return [[shown], () => leadsTab(shown, point, turn)];
    if (tab === "Step") return [[shown, step], () => stepTab(shown.steps[step - 1])];
    if (tab === "Outline") return [[], () => outline];
    return [[node, page], () => nodeTab(tree, node, page, open)];
  }

  function show(next) {
    const before = state;
    const { shown } = next;
    state = { ...next, step: Math.min(next.step, shown.steps.length) };
    if (shown !== before.shown) {
      stop();
      fill(
        headline,
        shown.question &&
          element("div", { class: "sbc-asked", "data-caption": shown.question }, shown.question),
        shown.understood &&
          element(
            "div",
            { class: "sbc-small sbc-understood" },
            `Understood as: ${shown.understood}`,
          ),
        element("b", { class: shown.title.length < 70 && "sbc-short" }, shown.title),
        shown.doubt && element("div", { class: "sbc-doubt" }, shown.doubt),
        element("div", { class: "sbc-small" }, shown.detail),
      );
    }
    Object.assign(slider, { max: shown.steps.length, value: state.step });
    stepping.hidden = !shown.steps.length;
    count.textContent = `${state.step} of ${shown.steps.length}`;
    back.setAttribute("aria-disabled", state.step === 0);
    on.setAttribute("aria-disabled", state.step === shown.steps.length);
    number.value = state.node;
    numbered.hidden = state.tab !== "Node";
    tabs.select(state.tab);
    picture.show(shown.scene, state.step, state.node);
    const [parts, make] = content(state);
    if (state.tab !== before.tab || content(before)[0].some((part, at) => part !== parts[at])) {
      const focused = reading.contains(document.activeElement);
      fill(reading, make()).scrollTop = 0;
      if (focused) reading.focus({ preventScroll: true });
    }
  }

  const body = element(
    "div",
    { class: "sbc-walk" },
    element("div", { class: "sbc-told" }, headline, tabs.bar, numbered, reading),
    element("div", { class: "sbc-drawn" }, picture.element, stepping, below),
  );

  function close() {
    stop();
    picture.close();
  }

  return { element: body, show, close };
}
