// The explorer on a page with no kernel: this file does what `SBCExplorer` does in Python.

import { counted, element } from "../../shared/dom.js";
import { Explorer } from "../view/explorer.js";
import { found, headline, listing, ROWS } from "./answer.js";
import { predict, Space } from "./rules.js";
import { sceneOf, slid } from "./scene.js";
import { Text } from "./text.js";
import { tokenizer } from "./tokenizer.js";

const TYPES = {
  uint16: Uint16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float64: Float64Array,
};

/** An array that `packed` in ../page.py wrote. */
function unpacked({ type, base64 }) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new TYPES[type](bytes.buffer);
}

class Session {
  #last = { serial: 0 };

  constructor(data) {
    const { words, dims, exact } = data;
    this.data = data;
    this.cut = tokenizer(data.tokenizer);
    this.entries = unpacked(data.entries);
    let others = 0; // the text's words outside the dictionary are listed apart, in order
    const spellings = Array.from(this.entries, (entry) => words[entry] ?? data.others[others++]);
    this.text = new Text({ ...data, stream: unpacked(data.stream), spellings });
    this.original = dims ? new Space(unpacked(data.vectors), dims, exact) : null;
    const space = data.moved.reduce((so, [word, vector]) => so.moved(word, vector), this.original);
    const moved = data.moved.map(([word]) => word);
    this.state = { ...data.state, space, moved, tab: "Candidates", first: 0 };
  }

  /** What a request changes. */
  #changes({ type, ...request }) {
    const { text, words, space, moved } = this.state;
    switch (type) {
      case "take": {
        const word = request.word ?? this.data.words[this.#last.p.winner];
        if (word === undefined) return {};
        return { text: `${text.trimEnd()} ${word}`.trimStart(), words: [...words, word], first: 0 };
      }
      case "k":
      case "rule":
        return { [type]: request[type], first: 0 };
      case "find":
        return { find: request.text };
      case "list":
        return { tab: request.tab, first: request.row - (request.row % ROWS) };
      case "move": {
        const others = moved.filter((word) => word !== request.word);
        return {
          space: space.moved(request.word, slid(space, request)),
          moved: [...others, request.word],
        };
      }
      case "reset":
        return { space: this.original, moved: [] };
      default:
        return { text: request.text, words: request.words ?? this.cut(request.text), first: 0 };
    }
  }

  #predict(match, rule) {
    const { entries, text, state, data } = this;
    return predict(match, rule, {
      space: state.space,
      entries,
      spellings: text.spellings,
      size: data.words.length,
    });
  }

  answer(request) {
    const { state, data } = this;
    if (request) Object.assign(state, this.#changes(request));
    const dragged = request?.type === "move";
    if (!["find", "list"].includes(request?.type)) {
      const match = dragged ? this.#last.match : this.text.find(state.words, state.k);
      const p = this.#predict(match, state.rule);
      const scene = state.space && sceneOf(p, dragged && request.held ? request : null);
      this.#last = { match, p, scene, dragged, serial: this.#last.serial + 1 };
    }
    const { match, p, ...picture } = this.#last;
    const [typed, cut] = [state.find.trim(), this.cut(state.find)];
    const spellings = [state.find, typed, ...(cut.length === 1 ? cut : []), typed.toLowerCase()];
    const sought = typed ? found(p, data.words, spellings) : null;
    if (request?.type === "find" && state.tab === "Scores" && sought?.rank) {
      state.first = sought.rank - 1 - ((sought.rank - 1) % ROWS);
    }
    const everyRule = () =>
      Object.entries(data.rules).map(([rule, colour]) => [this.#predict(match, rule), colour]);
    const given = { words: data.words, text: this.text, first: state.first, everyRule };
    return {
      ...{ ...state, ...picture, ...headline(p, data.words, this.text) },
      ...{ ack: request?.id, error: "", rules: Object.keys(data.rules), found: sought },
      listing: listing(p, state.tab, data.words[sought?.entry], given),
    };
  }
}

export default function (parent, data) {
  const session = new Session(data);
  const about =
    `Type a few words. This page looks for the last K of them in a text of ${counted(data.size, "word")}, ` +
    "and predicts the next from the words that followed there.";
  parent.append(element("p", { class: "sbc-about" }, about));
  const explorer = new Explorer(parent, data, (request) => {
    setTimeout(() => explorer.receive(session.answer(request)));
  });
  explorer.receive(session.answer(null));
}
