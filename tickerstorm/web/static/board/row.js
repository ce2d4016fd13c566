// One company's row, which lasts as long as the company is shown, so that focus and hover stay with it.

import { companyAddress } from "../lib/address.js";
import { HOUR, span } from "../lib/clock.js";
import { h, redraw } from "../lib/dom.js";
import { tag } from "../lib/widgets.js";
import { DOUBTS, doubtOf } from "../market/state.js";
import { star } from "../market/watchlist.js";
import { boardFigures, figureOf, mix } from "../parts/figures.js";
import { storyLine } from "../parts/story.js";
import { SPARKLINE_H, hourlyBars, sparkline } from "./sparkline.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)");

/** The board's columns. `data` is what a cell is drawn from, and a `fixed` column cannot be sorted by. */
export function boardColumns() {
  const figures = boardFigures().map((figure) => ({
    key: figure.name,
    label: figure.title,
    title: figure.meaning,
    needsEvidence: figure.digits > 0 && figure.name !== "evidence", // A count is what it is, however few the posts.
    data: (update) => [update[figure.name], update.provisional],
    draw: (update) => figureOf(figure, update),
  }));
  const age = (update, at) => span(at - update.asOf);
  return [
    { key: "company", label: "Company" },
    ...figures,
    {
      key: "mix",
      label: "Mix",
      title: "The recent window's negative, neutral and positive posts, spam included",
      fixed: true,
      data: (update) => [update.negative, update.neutral, update.positive],
      draw: mix,
    },
    {
      key: "trend",
      label: `${SPARKLINE_H} h`,
      title: `The score over the last ${SPARKLINE_H} hours`,
      fixed: true,
      data: (update, at) => [update.seq, hourlyBars.fetchedAt(update.company), Math.floor(at / HOUR)],
      draw: sparkline,
    },
    { key: "asOf", label: "Last post", data: age, draw: age },
  ];
}

export function boardRow({ company, name }, [, ...columns]) {
  const [watch, note, leading] = [star(company, name), h("span"), h("p.leading")];
  const cells = Object.fromEntries(columns.map(({ key }) => [key, h(`td.${key}`)]));
  const link = h("a", { href: companyAddress(company) }, h("span.ticker", company), h("span.name", name));
  const heading = h("th.company", { scope: "row" }, h("div", watch, link, note), leading);
  const element = h("tr", { "data-company": company, "data-key": `board ${company}` }, heading, Object.values(cells));
  element.onclick = (event) => !event.target.closest("a, button") && !getSelection().toString() && link.click();
  let score = null;

  /** `update` is missing for a company with no posts. */
  function show(update, watched, story, at) {
    const doubt = update ? doubtOf(update, at) : "no posts";
    watch.set(watched);
    element.className = doubt ? "doubtful" : "";
    redraw(note, doubt, () => doubt && tag(doubt, "", DOUBTS[doubt]));
    redraw(leading, story?.text, () => storyLine(story));
    for (const { key, data, draw } of columns) redraw(cells[key], update && data(update, at), () => update && draw(update, at));
    if (update && score !== null && Math.abs(update.score - score) >= 0.01 && !STILL.matches) {
      const from = `color-mix(in srgb, var(--${update.score > score ? "up" : "down"}) 22%, transparent)`;
      cells.score.animate({ backgroundColor: [from, "transparent"] }, 900);
    }
    score = update?.score ?? null;
  }

  return { element, show };
}
