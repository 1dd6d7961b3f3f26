// Which words get a label, in order of need: an earlier label gets the better place.

import { FEW, pointOf } from "./scene.js";
import { number, visible } from "./text.js";

/** Takes a `Drawing` whose other marks are all made. */
export function drawNames(drawing) {
  const { scene, words, colours, marks, labels, cloud, camera } = drawing;
  const few = cloud.seen.length <= FEW;
  const placeOf = (word) => camera.toScreen(pointOf(scene, word));
  const rivals = scene.discerns ? scene.tied.filter((word) => word !== scene.winner) : [];
  const neural = marks.neural?.entries ?? [];
  const named = new Set([-1]);

  function name(word, look = {}) {
    if (named.has(word)) return;
    named.add(word);
    const count = scene.counts[scene.entries.indexOf(word)];
    const [tied, moved] = [rivals.includes(word), marks.moved.includes(word)];
    let text = visible(words[word], 24) + (count ? ` ×${number(count)}` : "");
    text += (tied ? " (tied)" : "") + (moved ? " (moved)" : "");
    const chance = marks.neural?.probabilities[neural.indexOf(word)];
    if (chance) text += ` ◇ ${chance < 0.01 ? "<1" : Math.round(100 * chance)}%`;
    let colour = few ? colours.ink : colours.muted;
    if (count) colour = colours.orangeText;
    if (chance) colour = colours.violet;
    if (moved) colour = colours.green;
    const gap = tied || chance ? 12 : cloud.radius + (moved ? 5 : 3);
    labels.add({ text, word, place: placeOf(word), colour, gap, dot: !few, ...look });
  }

  const stride = Math.ceil(cloud.seen.length / 800);
  for (let at = 0; at < cloud.seen.length; at += stride) {
    labels.avoid([cloud.lefts[cloud.seen[at]], cloud.tops[cloud.seen[at]]], few ? 6 : 0.04);
  }
  const candidates = scene.entries.slice(0, few ? FEW : 4);
  const urgent = [...rivals.slice(0, 3), ...marks.moved.slice(-8), ...neural, ...candidates];
  for (const word of urgent) labels.avoid(placeOf(word), 6);

  const large = { bold: true, dot: false, gap: marks.found === scene.winner ? 18 : 13 };
  name(scene.winner, { ...large, colour: colours.ink, size: 15 });
  name(marks.found, { ...large, colour: colours.pink, size: 14 });
  if (drawing.sumLabel) labels.add(drawing.sumLabel);
  if (scene.unknown) {
    const look = { colour: colours.orangeText, size: 11.5, gap: 13 };
    labels.add({ text: `${scene.unknown} (unknown)`, place: drawing.origin, ...look });
  }
  for (const word of urgent) name(word);
  for (const note of drawing.notes) labels.add(note);

  const minor = { minor: !few };
  for (const word of few ? [] : marks.nearest) name(word, { ...minor, colour: colours.pink });
  for (const word of scene.leaders) name(word, minor);
  const corners = marks.sectors ? [] : scene.corners;
  for (let at = 0; at < corners.length; at += Math.ceil(corners.length / 8))
    name(corners[at], minor);

  // Then the earliest words in view, which in most dictionaries are the commonest.
  const room = (camera.width * camera.height) / (cloud.seen.length > 2000 ? 10_000 : 5000);
  for (let word = 0, tries = 2 * FEW; word < words.length && tries; word++) {
    const [left, top] = [cloud.lefts[word], cloud.tops[word]];
    if (left < 0 || top < 0 || left > camera.width || top > camera.height) continue;
    if (!few && labels.placed.length >= room) break;
    name(word, minor);
    tries--;
  }
}
