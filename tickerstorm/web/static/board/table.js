// The board's table: its headings, and rows that keep their places while they are in use.

import { param } from "../lib/address.js";
import { arrange, h } from "../lib/dom.js";
import { inUse } from "../lib/hold.js";
import { button } from "../lib/widgets.js";
import { leadingStories } from "../market/per-company.js";
import { doubtOf, market, now } from "../market/state.js";
import { watchlist } from "../market/watchlist.js";
import { chosenSort, sortBy } from "./order.js";
import { boardColumns, boardRow } from "./row.js";
import { hourlyBars } from "./sparkline.js";

export function boardTable() {
  const [columns, rows, body] = [boardColumns(), new Map(), h("tbody")];
  const headings = columns.map((column) =>
    h(`th.${column.key}`, { scope: "col", title: column.title }, column.fixed ? column.label : button(column.label, () => sortBy(column))),
  );
  const divider = h("tr.divider", columns.map(({ key }) => h(`td.${key}`, key === "company" && "Too little recent evidence to rank")));
  let [shown, firstDoubtful] = [[], null];

  body.onkeydown = (event) => {
    const links = [...body.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) event.preventDefault(), links[links.indexOf(event.target.closest("tr").querySelector("a")) + step]?.focus();
  };

  /** While `held`, rows keep their order and newcomers join at the end. `divided` says that the doubtful come last. */
  function order(companies, { held, divided }) {
    const kept = held ? shown : [];
    const keptIds = new Set(kept.map(({ company }) => company));
    shown = [...kept, ...companies.filter(({ company }) => !keptIds.has(company))].slice(0, Math.max(kept.length, companies.length));
    const doubtful = ({ company }) => !market.board.has(company) || doubtOf(market.board.get(company));
    if (!held) firstDoubtful = divided ? shown.find(doubtful)?.company : null;
    const ids = new Set(shown.map(({ company }) => company));
    for (const company of rows.keys()) if (!ids.has(company)) rows.delete(company);
    for (const one of shown) if (!rows.has(one.company)) rows.set(one.company, boardRow(one, columns));
    arrange(body, shown.flatMap(({ company }) => [...(company === firstDoubtful ? [divider] : []), rows.get(company).element]));
  }

  function refresh() {
    const [at, watched, sort] = [now(), watchlist(), chosenSort(columns)];
    const [updates, headlines] = [shown.map(({ company }) => market.board.get(company)).filter(Boolean), param("headlines") !== "off"];
    for (const [company, row] of rows) row.show(market.board.get(company), watched.has(company), headlines && leadingStories.of(company), at);
    body.classList.toggle("with-headlines", headlines);
    columns.forEach((column, i) => (headings[i].ariaSort = sort?.column !== column ? null : sort.way > 0 ? "ascending" : "descending"));
    hourlyBars.load(updates, refresh);
    if (headlines) leadingStories.load(updates, refresh);
  }

  return {
    element: h("table.board", { "aria-label": "Companies" }, h("thead", h("tr", headings)), body),
    sort: () => chosenSort(columns),
    inUse: () => inUse(body),
    focus: () => body.querySelector("a")?.focus(),
    order,
    refresh,
  };
}
