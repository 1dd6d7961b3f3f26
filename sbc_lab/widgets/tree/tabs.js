// What the tabs under the answer hold.

import { element, fill } from "../shared/dom.js";

const FIRST_LEADS = 3;

const small = (...text) => element("div", { class: "sbc-small" }, text);
const titled = (name, ...content) => [element("h4", {}, name), content];
const field = (name, text) => text && titled(name, element("p", {}, text));

/** The paragraphs and tables of prose.py. */
function prose(blocks) {
  return blocks.map((block) => (block.runs ? paragraph(block.runs) : table(block)));
}

function paragraph(runs) {
  const marked = runs.filter(([, kind]) => kind !== "plain");
  const inner = marked.map(([text, kind]) => (kind === "answer" ? element("b", {}, text) : text));
  const parts = runs.map((run) =>
    run[1] === "plain" ? run[0] : run === marked[0] && element("mark", {}, inner),
  );
  return element("p", { dir: "auto" }, parts);
}

function table({ header, rows }) {
  const row = (tag, cells, marked) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, marked && cell ? element("mark", {}, cell) : cell)),
    );
  const body = rows.map(([cells, marked]) => row("td", cells, marked));
  return element("div", { class: "sbc-table" }, element("table", {}, row("th", header), body));
}

/** A citation over its text, which is scrolled to the mark whenever it gets a new size. */
function cited({ citation, blocks, sheet }, turn) {
  const text = element("div", { class: "sbc-excerpt", tabindex: 0 }, prose(blocks));
  const sized = new ResizeObserver(() => {
    const mark = text.querySelector("mark");
    if (!text.clientHeight || !mark) return;
    const below = mark.getBoundingClientRect().top - text.getBoundingClientRect().top;
    const spare = text.clientHeight - mark.offsetHeight;
    if (below < 0 || below > spare) text.scrollTop += below - Math.max(spare / 2, 0);
  });
  sized.observe(text);
  const toPage = sheet !== null && link("See the page", () => turn(sheet));
  return [element("div", { class: "sbc-small sbc-citation" }, citation, toPage), text];
}

/** A row that opens, and makes its content only then. */
function opening(summary, content, opened) {
  const inside = element("div");
  const made = () => inside.firstChild || fill(inside, content());
  const row = element("summary", { onclick: () => details.open || opened?.() }, summary);
  const details = element("details", { ontoggle: made }, row, inside);
  return details;
}

function leadRow(lead, point, turn) {
  const rank = `${lead.rank}. `;
  const via = lead.via && element("span", { class: "sbc-via" }, `by “${lead.via}” `);
  const summary = [
    element("span", { class: "sbc-small" }, rank, via, lead.place),
    element("span", { class: "sbc-clamped", dir: "auto" }, lead.text),
  ];
  const row = opening(
    summary,
    () => cited(lead, turn),
    () => point(lead.leaf),
  );
  row.classList.add("sbc-lead");
  return row;
}

const ranked = (shown) => shown.leads.map((lead, at) => ({ ...lead, rank: at + 1 }));

export function answerTab(shown, point, turn) {
  const leads = ranked(shown).filter((lead) => !lead.cited);
  if (!shown.answer && !shown.passages.length && !leads.length)
    return small("There is no passage to show.");
  const rows = leads.slice(0, FIRST_LEADS).map((lead) => leadRow(lead, point, turn));
  return [
    field("Answer", shown.answer),
    shown.passages.map((passage) => cited(passage, turn)),
    rows.length > 0 && titled("Places to look", rows),
  ];
}

/** The PDF's own page of one of the walk's places, scrolled to its mark. */
export function pageTab(shown, place, sheet, turn) {
  if (!shown.places.length) return small("No passage of a PDF is cited.");
  const menu = element(
    "select",
    { "aria-label": "Passage", onchange: () => turn(menu.selectedIndex) },
    shown.places.map((name, at) => element("option", { selected: at === place }, name)),
  );
  if (sheet.place !== place) return [menu, small("Waiting for the kernel…")];
  const onload = () => {
    frame.scrollTop = sheet.mark * picture.clientHeight - frame.clientHeight / 3;
  };
  const picture = element("img", { src: sheet.picture, alt: shown.places[place], onload });
  const frame = element("div", { class: "sbc-sheet", tabindex: 0 }, picture);
  const note = sheet.note && element("div", { class: "sbc-doubt" }, sheet.note);
  return element("div", { class: "sbc-paged" }, menu, note, sheet.picture && frame);
}

export function leadsTab(shown, point, turn) {
  if (!shown.leads.length) return small("There are no leads.");
  return ranked(shown).map((lead) => leadRow(lead, point, turn));
}

export function stepTab(step) {
  if (!step) return small("No step has been taken.");
  const exchange = () => [field("Prompt", step.prompt), field("Reply", step.reply)];
  return [
    element("b", {}, step.words),
    small(step.facts),
    field("Answer", step.answer),
    field("Reasoning", step.reasoning || "None was given."),
    field("Working memory", step.memory || "Empty at this step."),
    (step.prompt || step.reply) && opening("Prompt and raw reply", exchange),
    step.read.length > 0 && titled("Text read", prose(step.read)),
  ];
}

function link(text, onclick) {
  return element("button", { class: "sbc-node", onclick }, text);
}

export function nodeTab(tree, node, page, open) {
  const to = (other) => link(other, () => open(other));
  const [parent, children] = [tree.parents[node], tree.children[node]];
  const family = small(
    parent === null ? "The root" : ["Parent", to(parent)],
    children.length > 0 && [" · children", children.map(to)],
  );
  if (page.node !== node) return [family, small("Waiting for the kernel…")];
  const absent = "The text is too long for a page, which holds only the leaves that its walks met.";
  return [
    tree.titles.has(node) && element("b", {}, tree.titles.get(node)),
    family,
    small(page.place),
    field("Summary", page.summary),
    !children.length && titled("Text", page.blocks ? prose(page.blocks) : small(absent)),
  ];
}

/** Opening a row shows its summary and its parts, and rings its node in the picture. */
export function outlineTab(tree, point, open) {
  const top = { level: -1, parts: [] };
  const above = [top];
  for (const row of tree.outline.map((row) => ({ ...row, parts: [] }))) {
    while (above.at(-1).level >= row.level) above.pop();
    above.at(-1).parts.push(row);
    above.push(row);
  }

  function entry(row) {
    const page = row.page !== null && element("span", { class: "sbc-small" }, ` p. ${row.page}`);
    const content = () => [
      element(
        "p",
        { class: "sbc-soft" },
        row.summary,
        link("Read", () => open(row.node)),
      ),
      row.parts.map(entry),
    ];
    const details = opening([row.title || row.document, page], content, () => point(row.node));
    details.open = row.parts.length > 0 && row.parts.length > tree.outline.length / 2;
    return details;
  }

  if (!tree.outline.length) return small("This text has no sections.");
  return element("div", { class: "sbc-outline" }, top.parts.map(entry));
}
