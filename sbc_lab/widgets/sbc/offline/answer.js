// A prediction on a page as the parts of an answer, made as ../answer.py and ../listings.py do.

import { counted } from "../../shared/dom.js";
import { number } from "../picture/text.js";
import { ranking } from "./rules.js";

export const ROWS = 10;
const NEAREST = 5;
const orders = new WeakMap();

function ranked(p) {
  if (!orders.has(p)) orders.set(p, ranking(p.scores, p.tolerance));
  return orders.get(p);
}

function shortened(words, limit = 12) {
  return (words.length > limit ? "… " : "") + words.slice(-limit).join(" ");
}

function context(p) {
  return p.query.slice(p.query.length - p.k);
}

/** The word that ended the match, if the text has it only in another case or without marks. */
function respelled(p, known) {
  const word = p.query.at(-p.k - 1);
  if (p.k === p.window || word === undefined || known.has(word)) return null;
  const bare = word.slice(0, 100).replace(/^[^\p{L}\p{N}_]+|[^\p{L}\p{N}_]+$/gu, "");
  const capital = bare.slice(0, 1).toUpperCase() + bare.slice(1).toLowerCase();
  const spellings = [word.toLowerCase(), bare, bare.toLowerCase(), capital, bare.toUpperCase()];
  const other = spellings.find((spelling) => known.has(spelling));
  return other ? [word, other] : null;
}

export function headline(p, words, text) {
  const word = words[p.winner] ?? null;
  const before = `${shortened(p.query.slice(0, p.query.length - p.k))} `.trimStart();
  const title = { before, context: shortened(context(p)), word };
  return { title, reason: why(p, word), respelled: respelled(p, text.ids) };
}

function why(p, word) {
  if (!p.query.length) return "No prediction: the query has no words.";
  if (!p.k) return `No prediction: no word ever follows “${p.query.at(-1)}” in the text.`;
  const times = p.places.length === 1 ? "once" : `${number(p.places.length)} times`;
  const kinds =
    p.followers.length === 1 ? "one word" : `${number(p.followers.length)} different words`;
  const seen = `“${shortened(context(p), 8)}” is followed ${times}, by ${kinds}`;
  if (!p.scores.some(Boolean)) {
    let cause = p.known.length
      ? "their vectors add up to zero"
      : "no candidate is in the dictionary";
    if (p.known.length && p.direction.some(Boolean))
      cause = "no word has any length along their sum";
    return `${seen}, but ${cause}: every score is 0, and “${word}” wins as the first word.`;
  }
  let reason =
    p.rule === "vote" ? "is the commonest of them" : "lies furthest along the sum of their vectors";
  if (p.ties > 1) {
    const others = p.ties === 2 ? "one other word" : `${number(p.ties - 1)} other words`;
    reason += `, tied with ${others} but first in the dictionary`;
  }
  if (!p.known.some(({ entry }) => entry === p.winner)) reason += ", though it never followed";
  return `${seen}; “${word}” ${reason}.`;
}

/** What is known of the word that was typed, under any of its `spellings`. */
export function found(p, words, spellings) {
  const entry = spellings.map((word) => words.indexOf(word)).find((place) => place >= 0) ?? -1;
  const names = entry < 0 ? spellings : [words[entry]];
  const count = p.followers.find(({ word }) => names.includes(word))?.count ?? 0;
  if (entry < 0) {
    const starts = (other) => words[other].toLowerCase().startsWith(spellings[1].toLowerCase());
    return { entry, count, suggestions: [...words.keys()].filter(starts).slice(0, NEAREST) };
  }
  const [score, rank] = p.k
    ? [Number(p.scores[entry]), ranked(p).indexOf(entry) + 1]
    : [null, null];
  return { entry, count, score, rank, nearest: p.space?.nearest(entry, NEAREST) ?? [] };
}

const LISTINGS = {
  Candidates(p, page) {
    const adds = ({ entry, count }) => {
      if (entry < 0) return null;
      if (p.rule === "vote") return entry === p.winner ? count : 0;
      const winner = p.space.vector(p.winner);
      return (
        count * p.space.vector(entry).reduce((sum, value, axis) => sum + value * winner[axis], 0)
      );
    };
    const rows = page(p.followers).map((follower) => ({
      ...{ word: follower.word, count: follower.count, known: follower.entry >= 0 },
      vector:
        follower.entry >= 0 && p.space?.dims <= 2 ? [...p.space.vector(follower.entry)] : null,
      adds: adds(follower),
    }));
    return { rows, total: p.followers.length, most: p.followers[0]?.count };
  },
  Scores(p, page, { words, first }) {
    const rows = page(ranked(p)).map((entry, at) => ({
      ...{ word: words[entry], rank: first + at + 1, score: Number(p.scores[entry]) },
      tied: p.ties > 1 && first + at < p.ties,
      followed: p.known.some((follower) => follower.entry === entry),
    }));
    return { rows, total: p.scores.length, best: Number(p.scores[p.winner]), parts: [] };
  },
  "Back-off"(p) {
    const longest = Math.min(p.counts.length - 1, p.window === "longest" ? p.k + 1 : Infinity);
    const rungs = new Set([longest, p.k + 1, p.k].filter((k) => k > 0 && k <= longest));
    for (let k = 1; k <= longest && rungs.size < ROWS; k++) rungs.add(k);
    const rows = [...rungs]
      .sort((a, b) => b - a)
      .map((k) => ({
        k,
        context: shortened(p.query.slice(-k), 8),
        matches: p.counts[k],
        best: k === p.k,
      }));
    return { rows, total: rows.length };
  },
  Matches(p, page, { text }) {
    const rows = page(p.places).map((place) => ({
      ...text.around(place, p.k),
      context: shortened(context(p)),
      best: false,
    }));
    return { rows, total: p.places.length };
  },
  "All rules"(p, _, { words, everyRule }) {
    const rows = everyRule().map(([other, colour]) => ({
      ...{ rule: other.rule, colour, word: words[other.winner] ?? null, state: "none" },
      others: ranked(other)
        .slice(1, other.scores.some(Boolean) ? 4 : 1)
        .filter((entry) => other.rule !== "vote" || other.scores[entry])
        .map((entry) => words[entry]),
      best: other.rule === p.rule,
    }));
    return {
      rows,
      total: rows.length,
      note: `This page runs ${counted(rows.length, "rule")}. The others need Python.`,
    };
  },
};

/** A page of one tab's rows. `sought` is the word that was found, if any. */
export function listing(p, tab, sought, given) {
  const { first, words } = given;
  const own = LISTINGS[tab](p, (all) => all.slice(first, first + ROWS), given);
  const marked = (row) => ({
    best: row.word === words[p.winner],
    found: row.word !== undefined && row.word === sought,
    ...row,
  });
  return { ...own, rows: own.rows.map(marked), tab, first, size: ROWS };
}
