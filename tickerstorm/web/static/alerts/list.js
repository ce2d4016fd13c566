// The store's alerts, the newest first, each with its leading story.

import { h } from "../lib/dom.js";
import { pageByOffset } from "../lib/pages.js";
import { pagedList } from "../parts/list.js";
import { queryOf } from "../parts/period.js";
import { alertItem } from "./item.js";

const NONE_YET = "No alerts yet. One fires on a decisive headline, or when a company's sentiment or volume is far from its own usual.";

function whyNone({ whose, period }) {
  if (!whose) return "Your watchlist is empty: press ☆ beside a company.";
  return period ? "No alerts in this period." : Object.keys(whose).length ? "No alerts for these companies yet." : NONE_YET;
}

/** Its question is `{whose, period}`: the route's parameters for the companies, or null for none, and perhaps a period. */
export function alertList(size, brief) {
  return pagedList({
    name: "alerts",
    reloadMs: 500,
    load: ({ whose, period }) => (whose ? pageByOffset("alerts", { ...whose, ...(period && queryOf(period)), stories: true }, size) : { items: [] }),
    frame: h("ol.alerts"),
    draw: (alert) => alertItem(alert, { brief }),
    none: whyNone,
  });
}
