// One company: its figures, its chart, and the stories, posts, topics, events and alerts behind them.

import { alertItem, isOfOneItem, windowOf } from "../alerts/item.js";
import { change, param } from "../lib/address.js";
import { companyRoute, get } from "../lib/api.js";
import { DAY } from "../lib/clock.js";
import { fill, h, redraw } from "../lib/dom.js";
import { pageByOffset } from "../lib/pages.js";
import { arriveAt } from "../lib/place.js";
import { empty, panel } from "../lib/widgets.js";
import { withRetention } from "../market/retention.js";
import { doubtOf, market, now, outage, versionOf } from "../market/state.js";
import { pagedList } from "../parts/list.js";
import { loader } from "../parts/loader.js";
import { PRESETS, chosenPeriod, periodThrough, queryOf, resolve, spanOf, writtenPeriod } from "../parts/period.js";
import { eventsPanel } from "./events.js";
import { companyHeading } from "./heading.js";
import { historyPanel } from "./history.js";
import { openAlert } from "./open-alert.js";
import { postsPanel } from "./posts.js";
import { sourcesPanel } from "./sources.js";
import { storiesPanel } from "./stories.js";
import { relatedPanel, topicsPanel } from "./terms.js";

const ALERTS = 4;
const ONE_COLUMN = matchMedia("(max-width: 1100px)");

/** The shortest of the usual periods that is likely to hold something. */
function fittingPeriod(update) {
  const least = update ? Math.max(doubtOf(update) ? 7 * DAY : DAY, 2 * (now() - update.asOf)) : DAY;
  return Object.keys(PRESETS).find((key) => spanOf(key) >= least) ?? "all";
}

function companyPage(named) {
  const { company } = named;
  const [heading, opened, history] = [companyHeading(named), openAlert(company, refresh), historyPanel(company, refresh)];
  const [posts, sources] = [postsPanel(company), sourcesPanel(company)];
  const [stories, topics, events, related] = [storiesPanel, topicsPanel, eventsPanel, relatedPanel].map((make) => make(company));
  const alerts = pagedList({
    name: "alerts",
    load: (period) => withRetention(pageByOffset("alerts", { ...queryOf(period), company, stories: true }, ALERTS), "alerts", resolve(period)),
    frame: h("ol.alerts"),
    draw: (alert) => alertItem(alert, { brief: true, current: alert.id === param("alert") }),
    none: () => "No alert in this period.",
  });
  const element = h(
    ".stack",
    heading.element,
    opened.element,
    h(
      ".split.evidence",
      h(".stack", history.element, posts.element),
      h(".stack", stories.element, topics.element, events.element, panel("Alerts", alerts.element), sources.element, related.element),
    ),
  );

  function refresh() {
    if (!element.isConnected) return;
    if (!writtenPeriod().since) return change({ since: fittingPeriod(market.board.get(company)) }, { replace: true });
    opened.refresh();
    const [alert, version] = [opened.alert(), versionOf(company)];
    heading.refresh(alert);
    history.refresh(`${version} ${market.alertsVersion}`, alert);
    alerts.refresh(chosenPeriod(), market.alertsVersion, param("alert"));
    if (opened.awaited()) return;
    // With an alert on a figure open, the chart shows what came before and after, and the rest only what the rule could see.
    const narrowed = alert && !isOfOneItem(alert);
    const period = narrowed ? periodThrough(windowOf(alert).since, alert.at) : chosenPeriod();
    for (const part of [stories, topics, events, sources, related, posts]) {
      part.element.querySelector("h2").dataset.scope = narrowed ? `${market.setup.window_h} h up to the alert` : "";
      part.refresh(period, version, sources.known());
    }
  }
  return { element, refresh, repaint: history.repaint, close: history.close };
}

export function companyView(entry) {
  const element = h("div");
  const identity = loader(() => get(companyRoute(entry)), refresh);
  let page = null;

  function absence() {
    const { error } = identity;
    if (error?.status === 404) return empty("No such company", error.message, " ", h("a", { href: "/board" }, "Search the board"));
    return error || outage() ? empty("The company cannot be loaded", error?.message ?? outage()) : empty("Loading…");
  }

  function refresh() {
    identity.refresh(entry);
    if (!page && identity.value && market.ready && element.isConnected) {
      document.title = `${identity.value.company} ${identity.value.name} · tickerstorm`;
      page = companyPage(identity.value);
      fill(element, page.element);
      // In one column, the posts of a story that was opened from the news are far down.
      if (param("story") && !param("alert") && ONE_COLUMN.matches) arriveAt("#posts");
    }
    if (page) page.refresh();
    else redraw(element, absence().textContent, () => h(".panel", absence()));
  }
  return { title: entry, element, refresh, repaint: () => page?.repaint(), close: () => page?.close() };
}
