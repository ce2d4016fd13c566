// The panel with a company's chart, its period and its download.

import { isOfOneItem, windowOf } from "../alerts/item.js";
import { showMarks } from "../chart/marks.js";
import { createPlot, stepNote } from "../chart/plot.js";
import { scoreChart } from "../chart/score.js";
import { barsQuery, loadPrices, loadScores, planSteps } from "../chart/steps.js";
import { addressOf, change, param } from "../lib/address.js";
import { companyRoute, get, request } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { sourceName } from "../lib/names.js";
import { counted } from "../lib/numbers.js";
import { button, chip, problemLine } from "../lib/widgets.js";
import { market } from "../market/state.js";
import { loader } from "../parts/loader.js";
import { periodControl } from "../parts/period-control.js";
import { chosenPeriod, queryOf } from "../parts/period.js";
import { openEvent } from "./posts.js";

const hidden = () => param("hide").split(",").filter(Boolean);

/** An entry of the key that shows and hides its line. */
function lineSwitch(line, text) {
  const off = hidden().includes(line);
  const toggle = () => change({ hide: (off ? hidden().filter((other) => other !== line) : [...hidden(), line]).join(",") });
  return button(text, toggle, { class: `bare ${line}-mark`, "aria-pressed": String(!off), title: "Show or hide this line" });
}

async function loadHistory(company, { period, source }) {
  const [plan, query] = [await planSteps(period, [company]), { ...queryOf(period), limit: 1000 }];
  const [scores, events, alerts] = await Promise.all([
    loadScores(company, plan, source),
    get(companyRoute(company, "events"), query),
    get("alerts", { ...query, company }),
  ]);
  return { plan, scores, events, alerts };
}

/** Saves the bars of the period in the address, whatever the chart has got round to drawing. */
async function download(company) {
  const query = { ...barsQuery(await planSteps(chosenPeriod(), [company])), source: param("source"), format: "csv" };
  const response = await request(addressOf(`/api/${companyRoute(company, "history")}`, query));
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: `${company}-${query.interval}-${query.since.slice(0, 10)}-${query.until.slice(0, 10)}.csv` }).click();
  URL.revokeObjectURL(href);
}

export function historyPanel(company, onChange) {
  const [plot, control, key, problem] = [createPlot(), periodControl(), h("p.key"), problemLine()];
  const history = loader((question) => loadHistory(company, question), onChange);
  // Prices load apart, so that a slow or failing provider never keeps the score from showing.
  const prices = loader((plan) => plan && loadPrices(company, plan), onChange);
  let [drawn, downloadFault] = [[], null];
  const save = () => ((downloadFault = null), download(company).catch((error) => (downloadFault = error)));
  const csv = button("CSV", save, { title: "Download this period's bars" });

  function draw({ plan, scores, events, alerts }, priced, alert) {
    const mentions = scores.mentions.reduce((a, b) => a + b, 0);
    const hasConsumer = scores.consumer.some((value) => value !== null);
    const shown = (line, column) => (column && !hidden().includes(line) ? column : null);
    const [consumer, price] = [shown("consumer", hasConsumer && scores.consumer), shown("price", priced?.price)];
    const facts = [counted(mentions, "mention"), counted(alerts.length, "alert"), counted(events.length, "event")];
    plot.show(scoreChart({ plan, scores, consumer, price, label: `Score${price ? ", price" : ""} and volume: ${facts.join(", ")}` }));
    showMarks(plot, { alerts, events, shaded: alert && !isOfOneItem(alert) && windowOf(alert), onEvent: openEvent });
    plot.say(mentions ? "" : plan.gone ? "The store no longer keeps this period." : "No posts in this period.");
    const unpriced = market.setup.has_prices && priced === null;
    redraw(key, [mentions, hasConsumer, priced?.ticker, unpriced, hidden(), param("source"), stepNote(plan)], () => [
      param("source") && chip(`Source: ${sourceName(param("source"))}`, () => change({ source: "" })),
      h("span.score-mark", "Score"),
      hasConsumer && lineSwitch("consumer", "Consumer score"),
      priced ? lineSwitch("price", `${priced.ticker} close`) : unpriced && h("span", "No price for this period"),
      h("span.volume-mark", counted(mentions, "mention")),
      h("span.alert-mark", "Alert"),
      h("span.event-mark", "Event"),
      h("span.muted", stepNote(plan)),
    ]);
  }

  function refresh(version, alert) {
    history.refresh({ period: chosenPeriod(), source: param("source") }, version);
    const { value, error } = history;
    // Rounded to its steps, a period that ends now stays the same question for a while.
    const whole = (time, round) => round(time / value.plan.step) * value.plan.step;
    prices.refresh(value ? { since: whole(value.plan.since, Math.floor), until: whole(value.plan.until, Math.ceil), step: value.plan.step } : null);
    control.refresh(value?.plan.since);
    problem.say((downloadFault ?? prices.error ?? (value && error))?.message);
    if (!value) return plot.say(error ? `The chart could not be loaded. ${error.message}` : "Loading the chart…", true);
    const wanted = [value, prices.value, alert, param("hide")];
    if (wanted.some((one, i) => one !== drawn[i])) draw(...(drawn = wanted));
  }

  const element = h("section.panel.history", { "aria-label": "Score and volume" }, h("header", control.element, csv), plot.element, key, problem);
  return { element, refresh, repaint: plot.repaint, close: plot.close };
}
