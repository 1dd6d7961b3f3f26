// A line of help under an answer that is likely to puzzle a newcomer.

import { visible } from "../picture/text.js";

const LONGEST_LOOP = 30; // words

export function hint({ respelled, words, title, scene }) {
  if (respelled) {
    const [typed, known] = respelled.map((word) => `“${visible(word, 40)}”`);
    return `${typed} is not in the text, but ${known} is. Here capitals and punctuation count.`;
  }
  if (title.word === null) return "";
  if (scene?.unknown && !scene.entries.length && !scene.discerns) {
    return "To go on with a word that did follow, add it with + under Candidates.";
  }
  if (loops([...words, title.word])) {
    return "The text is repeating itself. To leave the loop, add another word with + under Scores.";
  }
  return "";
}

/** Whether the text ends in the same words twice over, or in one word three times. */
function loops(words) {
  for (let period = 1; period <= LONGEST_LOOP; period++) {
    const end = words.slice(-Math.max(period, 2));
    if (end.every((word, at) => word === words.at(at - end.length - period))) return true;
  }
  return false;
}
