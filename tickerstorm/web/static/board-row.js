// One company's row, which lasts as long as the company is shown, so that focus and hover stay with it.

import { h, redraw, tag } from "./dom.js";
import { doubtOf, toggleWatch } from "./feed.js";
import { HOUR, MEANINGS, arrowed, buzzOf, companyPath, count, direction, signed, span, zOf } from "./format.js";
import { sparkline, trendOf } from "./trend.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)");

/** `set` on the result says whether the company is watched. */
export function star(company, name, onToggle) {
  const onclick = () => (toggleWatch(company, name), onToggle());
  const button = h("button.star", { type: "button", "aria-label": `Watch ${name}`, onclick });
  button.set = (watched) =>
    redraw(button, watched, () => (button.setAttribute("aria-pressed", watched), watched ? "★" : "☆"));
  return button;
}

/** The recent window's negative, neutral and positive posts, as shares of one bar. */
export function mix({ negative, neutral, positive }) {
  const label = `${count(negative)} negative, ${count(neutral)} neutral, ${count(positive)} positive`;
  const parts = Object.entries({ down: negative, flat: neutral, up: positive }).filter(([, n]) => n > 0);
  const share = ([way, n]) => {
    const part = h(`i.${way}`);
    part.style.flexGrow = n;
    return part;
  };
  return h("span.mix", { role: "img", "aria-label": label, title: label }, parts.map(share));
}

export function boardRow({ company, name }, columns, onToggle) {
  const watch = star(company, name, onToggle);
  const note = h("span");
  const cells = Object.fromEntries(columns.map(({ key }) => [key, h(`td.${key}`)]));
  const link = h("a", { href: companyPath(company) }, h("span.ticker", company), h("span.name", name));
  cells.company = h("th.company", { scope: "row" }, h("div", watch, link, note));
  const element = h("tr", { "data-company": company }, Object.values(cells));
  element.onclick = (event) => !event.target.closest("a, button") && !getSelection().toString() && link.click();
  let score = null;

  /** `update` is missing for a company with no posts. */
  function show(update, watched, at) {
    const doubt = update ? doubtOf(update, at) : "no posts";
    watch.set(watched);
    element.className = doubt ? "doubtful" : "";
    redraw(note, doubt, () => doubt && tag(doubt, "", MEANINGS[doubt]));
    if (!update) return;
    const cell = (key, data, draw) => redraw(cells[key], data, draw);
    const age = span(at - update.asOf);
    cell("score", update.score, () => signed(update.score));
    cell("change", update.change, () => arrowed(update.change));
    cell("z", [update.z, update.provisional], () => zOf(update));
    cell("buzz", [update.buzz, update.provisional], () => buzzOf(update));
    cell("mentions", update.mentions, () => count(update.mentions));
    cell("mix", [update.negative, update.neutral, update.positive], () => mix(update));
    cell("asOf", age, () => age);
    cell("trend", [update.seq, trendOf(company)?.at, Math.floor(at / HOUR)], () => sparkline(update, direction(update.score)));
    if (score !== null && Math.abs(update.score - score) >= 0.01 && !STILL.matches) {
      const from = `color-mix(in srgb, var(--${update.score > score ? "up" : "down"}) 22%, transparent)`;
      cells.score.animate({ backgroundColor: [from, "transparent"] }, 900);
    }
    score = update.score;
  }

  return { element, link, show };
}
