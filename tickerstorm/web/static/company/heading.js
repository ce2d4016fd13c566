// A company's name and figures: today's, or those at the alert that is open.

import { addressOf } from "../lib/address.js";
import { stamp } from "../lib/clock.js";
import { h, redraw } from "../lib/dom.js";
import { tag } from "../lib/widgets.js";
import { DOUBTS, doubtOf, market } from "../market/state.js";
import { star, watchlist } from "../market/watchlist.js";
import { boardFigures, figureOf, mix } from "../parts/figures.js";
import { chosenPeriod } from "../parts/period.js";

const entry = (label, value, title) => h("div", { title }, h("dt", label), h("dd", value));

function figureEntries(record) {
  // An alert's `evidence` is another figure: what its rule's window held.
  const given = boardFigures().filter(({ name }) => name in record && !(record.rule && name === "evidence"));
  const window = `The last ${market.setup.window_h} hours' negative, neutral and positive posts`;
  return [given.map((figure) => entry(figure.title, figureOf(figure, record), figure.meaning)), "positive" in record && entry("Mix", mix(record), window)];
}

export function companyHeading({ company, name }) {
  const [watch, note, caption, figures] = [star(company, name), h("span"), h("span"), h("dl.figures")];
  const compare = h("a", "Compare");
  const title = h(".title", h("h1", watch, h("span", name), h("span.ticker", company), note), h("p.muted", caption, " · ", compare));

  function refresh(alert) {
    const update = market.board.get(company);
    const doubt = alert ? "" : update ? doubtOf(update) : "no posts yet";
    const when = alert ? `At the alert, ${stamp(alert.at)}` : update ? `At its newest post, ${stamp(update.asOf)}` : "Figures come with its first post";
    watch.set(watchlist().has(company));
    compare.setAttribute("href", addressOf("/compare", { companies: company, ...chosenPeriod() }));
    figures.classList.toggle("doubtful", Boolean(doubt));
    redraw(note, doubt, () => doubt && tag(doubt, "", DOUBTS[doubt]));
    redraw(caption, when, () => when);
    redraw(figures, alert?.id ?? [update?.epoch, update?.seq], () => (alert ?? update) && figureEntries(alert ?? update));
  }
  return { element: h("section.panel.head", title, figures), refresh };
}
