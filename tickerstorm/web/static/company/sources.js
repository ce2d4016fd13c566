// A company's figures by source. A press on one narrows the chart and the posts to it.

import { change, param } from "../lib/address.js";
import { companyRoute, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sourceName } from "../lib/names.js";
import { count, signed } from "../lib/numbers.js";
import { pageOf } from "../lib/pages.js";
import { button, panel, table } from "../lib/widgets.js";
import { withRetention } from "../market/retention.js";
import { pagedList } from "../parts/list.js";
import { queryOf, resolve } from "../parts/period.js";

function sourceRow({ source, mentions, score }) {
  const chosen = source === param("source");
  const choose = () => change({ source: chosen ? "" : source, with: "", among: "" });
  const name = source ? button(sourceName(source), choose, { class: "bare", "aria-pressed": String(chosen) }) : "Not recorded";
  return [h("th", { scope: "row" }, name), h("td", count(mentions)), h("td", signed(score))];
}

export function sourcesPanel(company) {
  const all = async (period) => pageOf(await get(companyRoute(company, "sources"), { ...queryOf(period), exact: true }), Infinity);
  const list = pagedList({
    name: "sources",
    identity: (one) => one.source,
    load: (period) => withRetention(all(period), "day", resolve(period), "figures"),
    frame: table("Source", "Mentions", "Mean score"),
    row: "tr",
    draw: sourceRow,
    none: () => "No posts in this period.",
  });
  return {
    element: panel("Sources", list.element),
    refresh: (period, version) => list.refresh(period, version, param("source")),
    known: () => list.items().map((one) => one.source).filter(Boolean),
  };
}
