// Several companies on one chart, with the leading story of each in that period.

import { createPlot, stepNote } from "../chart/plot.js";
import { change, companyAddress, param } from "../lib/address.js";
import { companyRoute, get } from "../lib/api.js";
import { span } from "../lib/clock.js";
import { h, redraw } from "../lib/dom.js";
import { button, choice, empty, panel } from "../lib/widgets.js";
import { market, versionOf } from "../market/state.js";
import { companyPicker } from "../parts/company-picker.js";
import { pagedList } from "../parts/list.js";
import { loader } from "../parts/loader.js";
import { periodControl } from "../parts/period-control.js";
import { chosenPeriod, queryOf } from "../parts/period.js";
import { storyLine } from "../parts/story.js";
import { MEASURES, loadLines, reachOf, swatch } from "./lines.js";

/** As many as there are colours that can be told apart. */
const MAX_COMPANIES = 8;

const identity = (one) => one.company ?? one.entry;
const entries = () => [...new Set(param("companies").split(",").map((entry) => entry.trim()).filter(Boolean))].slice(0, MAX_COMPANIES);
const choose = (companies, options) => change({ companies: [...new Set(companies)].join(",") }, options);

/** An entry of the address with its company, or with why it is no company. */
async function describe(entry) {
  try {
    return { entry, ...(await get(companyRoute(entry))) };
  } catch (error) {
    if (error.status !== 404) throw error;
    return { entry, refusal: error.message };
  }
}

/** Each company once, by whichever names the address has it. `place` gives its colour. */
async function describeAll(wanted) {
  const described = await Promise.all(wanted.map(describe));
  const items = described.filter((one, i) => described.findIndex((other) => identity(other) === identity(one)) === i);
  return { items: items.map((one) => ({ ...one, place: items.filter((other) => other.company).indexOf(one) })) };
}

async function weightiestStories({ companies, period }) {
  const of = async (company) => [company, (await get(companyRoute(company, "stories"), { ...queryOf(period), limit: 1 }))[0]];
  return Object.fromEntries(await Promise.all(companies.map(of)));
}

function companyEntry({ entry, company, name, refusal, place }, figure, story) {
  const remove = button("×", () => choose(entries().filter((other) => other !== entry)), { class: "icon", "aria-label": `Remove ${name ?? entry}` });
  if (refusal) return [h("p.problem", refusal), remove];
  const line = h("span.line", h("span.ticker.line-mark", swatch(place), company), h("span.name", name), h("b.figure", figure ?? "–"));
  return [h("a", { href: companyAddress(company, chosenPeriod()) }, line, storyLine(story)), remove];
}

function suggestions() {
  const busiest = [...market.board.values()].sort((a, b) => b.mentions - a.mentions).slice(0, 3).map((update) => update.company);
  return empty("Add companies to compare", busiest.length > 1 && button(`Start with ${busiest.join(", ")}`, () => choose(busiest)));
}

export function compareView() {
  const [plot, control, key, start, caption] = [createPlot(), periodControl(), h("p.key"), h("div"), h("h3.caption")];
  const offered = Object.fromEntries(Object.entries(MEASURES).filter(([name]) => name !== "price" || market.setup.has_prices).map(([name, { title }]) => [name, title]));
  const measures = choice("What to compare", offered, (measure) => change({ measure }));
  const picker = companyPicker("Add a company", (company) => choose([...entries(), company]));
  const chosen = pagedList({
    name: "companies",
    identity,
    load: describeAll,
    frame: h("ol.compared"),
    draw: (one) => companyEntry(one, lines.value?.figures[one.company], stories.value?.[one.company]),
    none: () => `Up to ${MAX_COMPANIES}, by ticker or name.`,
  });
  const lines = loader((question) => question && loadLines(question), refresh);
  // The stories of a long period take longer to rank than its lines take to draw, so they come after those.
  const stories = loader(weightiestStories, refresh);
  let drawn = null;

  function draw(chart) {
    plot.show((drawn = chart));
    const none = chart.plan.gone ? "The store no longer keeps this period." : "Nothing to draw in this period.";
    plot.say(chart.columns.length ? "" : none);
    const note = `${stepNote(chart.plan)}${chart.smoothed ? `, smoothed over ${span(reachOf(chart.plan) * chart.plan.step)} either side` : ""}`;
    redraw(key, [chart.blank, note], () => [
      chart.blank.length > 0 && h("span", `Nothing to draw for ${chart.blank.join(", ")}`),
      h("span.muted", note),
    ]);
  }

  function refresh() {
    if (!market.ready || !plot.element.isConnected) return;
    const [wanted, period, measure] = [entries(), chosenPeriod(), param("measure", offered) || "score"];
    const known = () => chosen.items().map((one) => one.company).filter(Boolean);
    // Each link holds the period.
    chosen.refresh(wanted, null, [period, lines.value?.figures, stories.value]);
    if (chosen.items().length && chosen.items().length < wanted.length) return choose(chosen.items().map((one) => one.entry), { replace: true });
    lines.refresh(known().length ? { companies: known(), measure, period } : null, versionOf(...known()));
    if (lines.value) stories.refresh({ companies: known(), period }, versionOf(...known()));
    measures.set(measure);
    redraw(caption, measure, () => `${MEASURES[measure].figure} over the period`);
    caption.hidden = !known().length;
    control.refresh(lines.value?.plan.since);
    picker.hidden = wanted.length >= MAX_COMPANIES;
    start.hidden = !(plot.element.hidden = key.hidden = !wanted.length);
    redraw(start, market.board.size > 2, suggestions);
    const unknown = chosen.items().length > 0 && !known().length;
    if (lines.value) lines.value !== drawn && draw(lines.value);
    else plot.say(lines.error ? `The chart could not be loaded. ${lines.error.message}` : unknown ? "No company to draw." : "Loading the chart…", true);
  }

  const chart = h("section.panel.history", { "aria-label": "Comparison" }, h("header", control.element, measures), start, plot.element, key);
  const element = h(".split.comparison", h("h1.unseen", "Compare"), chart, panel("Companies", [caption, chosen.element], picker));
  return { title: "Compare", element, refresh, repaint: plot.repaint, close: plot.close };
}
