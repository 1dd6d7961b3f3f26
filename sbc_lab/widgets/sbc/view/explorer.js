// The whole SBC explorer, in a notebook and on a page alike. It sends requests, and shows answers.
// An answer is one message (see ../answer.py) and is shown whole, so two are never mixed.

import { element, fill, ownKeys } from "../../shared/dom.js";
import { Picture } from "../picture/picture.js";
import { FEW } from "../picture/scene.js";
import { visible } from "../picture/text.js";
import { Controls, oneLine } from "./controls.js";
import { Finder } from "./finder.js";
import { hint } from "./hints.js";
import { Requests } from "./requests.js";
import { swatch, Tables } from "./tables.js";

const LIVE = 50_000; // up to this many words, the tables follow a drag under the exact rule
const NAMED = 12; // moved words that are listed
const HINT = "Drag a word to move it, or the background to pan. Ctrl and scroll to zoom.";
const CROWD_HINT =
  "Drag to pan, Ctrl and scroll to zoom. To move a word, click it or find it, then drag its ring.";
const NO_VECTORS =
  "This predictor has no vectors, so there is no geometry to draw. Give it a dictionary to see one.";

export class Explorer {
  #answer = null; // the latest
  #serial = null; // of the scene in the picture
  #found = -1;
  #history = []; // queries that Undo goes back to
  #typing = false;

  /** `words` are the dictionary's, and `send(request)` leads to a call of `receive`. */
  constructor(parent, { words, examples }, send) {
    this.words = words;
    this.requests = new Requests((request) => this.#complete(request) && send(request));
    const ask = (request) => this.#ask(request);
    this.controls = new Controls(examples, ask);
    this.finder = new Finder(words, ask, () => this.#reveal());
    this.tables = new Tables(ask);
    this.picture = new Picture(words, {
      moved: (move) => this.#moved(move),
      picked: (word) => this.finder.find(words[word]),
    });
    const toggle = (text, mark) => {
      const onchange = ({ target }) => this.picture.mark({ [mark]: target.checked });
      const box = element("input", { type: "checkbox", onchange });
      return element("label", { "data-needs-no-kernel": true }, box, text);
    };
    this.sectors = toggle("Sectors", "sectors");
    this.chain = toggle("Head to tail", "headToTail");
    this.controls.settings.append(this.sectors, this.chain, this.controls.status);
    this.headline = element("div", { class: "sbc-verdict sbc-answer", "aria-live": "polite" });
    this.waiting = element("div", { class: "sbc-preparing", role: "status", hidden: true });
    this.key = element("div", { class: "sbc-small sbc-key" });
    this.movedWords = element("span");
    const reset = element("button", { onclick: () => ask({ type: "reset" }) }, "Reset words");
    this.moves = element("div", { class: "sbc-moves", hidden: true }, this.movedWords, reset);
    this.root = element(
      "div",
      { class: "sbc-space sbc-controls" },
      [this.controls.queryRow, this.controls.settings, this.waiting, this.headline],
      element(
        "div",
        { class: "sbc-columns" },
        element("div", {}, this.picture.element, this.picture.tools, this.key, this.moves),
        element("div", { class: "sbc-side" }, this.finder.element, this.tables.element),
      ),
    );
    ownKeys(this.root);
    parent.append(this.root);
  }

  close() {
    this.picture.close();
  }

  /** What slow work is doing, or "". */
  progress(text) {
    this.controls.status.textContent = text || (this.requests.out ? "Working…" : "");
    this.root.classList.toggle("sbc-progressing", Boolean(text));
  }

  /** What the rule that was chosen is doing before it can answer, or "". */
  preparing(text) {
    this.waiting.textContent = text;
    this.waiting.hidden = !text;
  }

  /** `answer.scene` is null, or has its `points` and `values` as arrays of floats. */
  receive(answer) {
    const request = this.requests.answered(answer.ack);
    this.#remember(answer, request);
    this.#answer = answer;
    this.requests.next();
    const { open } = this.requests;
    if (open.every(({ type }) => type === "move")) this.#show(answer, open.length > 0);
    if (request?.type === "find" && !open.length) this.#reveal();
    this.#showWaiting();
  }

  #ask(request) {
    this.requests.ask(request);
    this.#showWaiting();
    this.root.dispatchEvent(new CustomEvent("sbc-request", { bubbles: true }));
  }

  /** Undo is worked out when its turn comes. False if there is nothing to go back to. */
  #complete(request) {
    if (request.type !== "undo") return true;
    return this.#history.length > 0 && Object.assign(request, this.#history.pop());
  }

  /** Each change of the query is a step that can be undone; a run of typing is one step. */
  #remember(answer, request) {
    const before = this.#answer;
    if (!before || (before.text === answer.text && request?.type !== "take")) return;
    const typing = request?.type === "query";
    if (request?.type !== "undo" && !(typing && this.#typing) && !answer.error) {
      this.#history.push({ text: before.text, words: before.words });
    }
    this.#typing = typing;
  }

  #showWaiting() {
    const { open } = this.requests;
    this.root.setAttribute("aria-busy", open.length > 0);
    this.root.classList.toggle(
      "sbc-stale",
      open.some(({ type }) => !["move", "find", "list"].includes(type)),
    );
    this.controls.undo.disabled = !this.#history.length;
    if (!open.length || !this.controls.status.textContent) this.progress("");
  }

  #moved(move) {
    const { scene } = this.picture;
    // The headline must not change its height, and shift the picture under the pointer.
    this.headline.style.height = move.held ? `${this.headline.offsetHeight}px` : "";
    if (scene.inner && scene.winner >= 0) {
      this.headline.querySelector(".sbc-title b").textContent = visible(this.words[scene.winner]);
      const behind = this.words.length > LIVE || scene.winner !== this.#answer.scene.winner;
      if (behind) this.root.classList.add("sbc-behind");
    }
    if (!move.held || !scene.inner || this.words.length <= LIVE)
      this.#ask({ type: "move", ...move });
  }

  /** While `dragging`, the answer is for a place that the word has left. */
  #show(answer, dragging) {
    const ahead = dragging && answer.scene?.inner; // the picture is, and the words must agree
    if (ahead && answer.scene.winner !== this.picture.scene.winner) return;
    this.root.classList.remove("sbc-behind");
    if (!ahead) this.#showScene(answer);
    this.controls.show(answer);
    this.#showHeadline(answer);
    if (this.finder.box.value !== answer.find) this.finder.box.value = answer.find;
    this.finder.show(answer);
    this.tables.tabs.select(answer.listing.tab);
    this.tables.show(answer.listing);
    const more = answer.moved.length - NAMED;
    const named = this.finder.links(answer.moved.slice(-NAMED));
    fill(this.movedWords, "Moved: ", named, more > 0 && ` and ${more} more`);
    this.moves.hidden = !answer.moved.length;
  }

  #showScene({ scene, serial, dragged, found, moved, neural, error }) {
    for (const part of [this.picture.element, this.picture.tools, this.chain]) part.hidden = !scene;
    this.sectors.hidden = !scene?.planar;
    this.root.classList.toggle("sbc-no-vectors", !scene);
    if (!scene) return fill(this.key, NO_VECTORS);
    if (serial !== this.#serial || error) this.picture.show(scene, { dragged });
    this.#serial = serial;
    const word = found?.entry ?? -1;
    this.picture.mark({ found: word, nearest: found?.nearest ?? [], moved, neural });
    if (word !== this.#found) this.#reveal();
    this.#found = word;
    fill(
      this.key,
      swatch("candidates", "var(--sbc-orange)", "➞"),
      swatch("their sum s", "var(--sbc-ink)", "➞"),
      swatch("winner", "var(--sbc-star)", "★"),
      scene.level && swatch("same score", "var(--sbc-ink)", "╌"),
      swatch("higher score", "var(--sbc-score-4)", "●"),
      neural && swatch(`${neural.name}’s best`, "var(--sbc-violet)", "◇"),
      element("div", {}, this.words.length > FEW ? CROWD_HINT : HINT),
    );
  }

  #reveal() {
    if (this.picture.marks.found >= 0) this.picture.reveal(this.picture.marks.found);
  }

  #showHeadline(answer) {
    const { title, reason, error, text } = answer;
    const help = !error && hint(answer);
    const part = (look, ...content) => element("span", { class: look }, content);
    const query = part("", part("sbc-soft", title.before), part("sbc-context", title.context));
    const word =
      title.word === null
        ? element("i", {}, "no prediction")
        : element("b", {}, visible(title.word));
    const caption = `${query.textContent} → ${word.textContent}`;
    const kept =
      this.controls.box.value !== oneLine(text) && ` Still showing “${text.slice(-60)}”.`;
    fill(
      this.headline,
      element(
        "div",
        { class: "sbc-title", "data-caption": caption },
        element("div", { class: "sbc-cut-left" }, query),
        part("sbc-winner", "→ ", word),
      ),
      error
        ? element(
            "div",
            { class: "sbc-error", role: "alert" },
            error,
            kept && part("sbc-soft", kept),
          )
        : element("div", { class: "sbc-reason" }, reason),
      help ? element("div", { class: "sbc-hint" }, help) : null,
    );
  }
}
