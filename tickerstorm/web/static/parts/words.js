// A text with its words tinted by their values.

import { h } from "../lib/dom.js";
import { direction, signed, signedText } from "../lib/numbers.js";

const FAINTEST = 0.02;
const MAX_LISTED = 12;
const GRAPHEMES = new Intl.Segmenter();

/**
 * The words as stretches `{start, end, value}` of the text. Each takes in whole characters as a reader sees them,
 * since a flag or a family is several code points, which a model may value one by one.
 */
function stretches(text, words) {
  // Offsets count code points, where a JavaScript string counts an emoji twice.
  const places = [0];
  for (const point of text) places.push(places.at(-1) + point.length);
  const graphemes = GRAPHEMES.segment(text);
  const found = [];
  for (const { word, at, value } of words.toSorted((a, b) => a.at - b.at)) {
    const [first, last] = [places[at], places[at] + word.length - 1].map((place) => graphemes.containing(place));
    if (!first || !last) continue;
    const [end, before] = [last.index + last.segment.length, found.at(-1)];
    if (before && first.index < before.end) Object.assign(before, { end: Math.max(end, before.end), value: before.value + value });
    else found.push({ start: first.index, end, value });
  }
  return found;
}

export function tinted(text, words) {
  const parts = [];
  let done = 0;
  for (const { start, end, value } of stretches(text, words).filter(({ value }) => Math.abs(value) >= FAINTEST)) {
    const style = { "--strength": `${Math.round(10 + 45 * Math.min(1, Math.abs(value) / 0.7))}%` };
    parts.push(text.slice(done, start), h(`mark.${direction(value)}`, { title: signedText(value), style }, text.slice(start, end)));
    done = end;
  }
  return h("p.text", { dir: "auto" }, parts, text.slice(done));
}

/** The weightiest words, each with its value. */
export function wordValues(text, words) {
  const valued = stretches(text, words).filter(({ value }) => direction(value) !== "flat");
  const listed = valued.sort((a, b) => Math.abs(b.value) - Math.abs(a.value)).slice(0, MAX_LISTED);
  return h(".tags", listed.map(({ start, end, value }) => h("span.tag", h("bdi", text.slice(start, end)), " ", signed(value))));
}
