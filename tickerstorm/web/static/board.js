// The board: every company, with the top movers and the latest alerts beside it.

import { showAlerts } from "./alerts.js";
import { get, latestOnly } from "./api.js";
import { boardRow } from "./board-row.js";
import { choice, empty, fill, h, inUse, panel, redraw, saved } from "./dom.js";
import { doubtOf, market, now, watchlist } from "./feed.js";
import { MEANINGS, arrowed, buzzOf, companyPath, count, counted } from "./format.js";
import { SPARKLINE_H, loadTrends } from "./trend.js";

const PAGE = 100;
const REORDER_MS = 1000;
const TIERS = { "": 0, thin: 1, stale: 2 };

const COLUMNS = [
  { key: "company", label: "Company" },
  { key: "score", label: "Score", tiered: true },
  { key: "change", label: "Change", tiered: true },
  { key: "z", label: "z", tiered: true },
  { key: "buzz", label: "Buzz", tiered: true },
  { key: "mentions", label: "Mentions" },
  { key: "mix", label: "Mix", fixed: true, title: "The recent window's negative, neutral and positive posts, spam included" },
  { key: "trend", label: `${SPARKLINE_H} h`, fixed: true, title: `The score over the last ${SPARKLINE_H} hours` },
  { key: "asOf", label: "Last post" },
];

// Kept across visits to other views, so that Back finds the board as it was.
const chosen = { sort: null, query: "", limit: PAGE };

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** With no column chosen, the order is that of `tickerstorm board`. Thin and stale figures never lead a ranking. */
function sorted(updates, at) {
  const { column, way } = chosen.sort ?? {};
  const keyed = updates.map((update) => {
    const tier = TIERS[doubtOf(update, at)];
    if (!column) return [tier, tier ? -update.mentions : -update.score, update];
    const value = update[column.key];
    return [value == null ? 3 : column.tiered ? tier : 0, column.key === "company" ? 0 : value * way, update];
  });
  const byName = column?.key === "company" ? way : 1;
  keyed.sort((a, b) => a[0] - b[0] || a[1] - b[1] || (a[2].company < b[2].company ? -byName : byName));
  return keyed.map((key) => key[2]);
}

function heading(column, onSort) {
  const title = column.title ?? MEANINGS[column.key];
  const first = column.key === "company" ? 1 : -1;
  const onclick = () => {
    const way = chosen.sort?.column === column ? chosen.sort.way : 0;
    chosen.sort = way === -first ? null : { column, way: way ? -first : first };
    onSort();
  };
  return h(`th.${column.key}`, { scope: "col", title }, column.fixed ? column.label : h("button", { onclick }, column.label));
}

function moversPanel() {
  const lists = [
    ["Rising", (u) => u.change, 0.005, (u) => arrowed(u.change)],
    ["Falling", (u) => -u.change, 0.005, (u) => arrowed(u.change)],
    ["Loudest", (u) => u.buzz, 1, buzzOf],
  ].map(([title, measure, least, figure]) => ({ title, measure, least, figure, body: h("ol") }));
  const element = h("section.movers", { "aria-label": "Top movers" }, lists.map(({ title, body }) => panel(title, body)));

  function refresh(at) {
    if (inUse(element) && element.querySelector("a")) return;
    const firm = [...market.board.values()].filter((update) => !doubtOf(update, at));
    for (const { measure, least, figure, body } of lists) {
      const top = firm.filter((update) => measure(update) > least).sort((a, b) => measure(b) - measure(a)).slice(0, 3);
      const item = (u) => h("a", { href: companyPath(u.company) }, h("span.ticker", u.company), h("span.name", u.name), h("b", figure(u)));
      redraw(body, top.map((update) => [update.company, measure(update)]), () =>
        top.length ? top.map((update) => h("li", item(update))) : h("li.muted", "None on firm evidence"),
      );
    }
  }
  return { element, refresh };
}

function advice(watching) {
  if (!market.ready) return empty("Waiting for the board…");
  if (chosen.query) return empty("No company matches", "Try a ticker such as AAPL, or a name such as Umicore.");
  if (watching) return empty("Your watchlist is empty", "Press ☆ beside a company, or start the service with ", h("code", "--watch AAPL,Umicore"), ".");
  if (market.status.sources.some((source) => source.state === "running")) {
    return empty("Waiting for the first post", "The source is running, and no post has named a listed company yet.");
  }
  const [run, replay, demo] = ["run", "replay FILE", "demo"].map((command) => h("code", `tickerstorm ${command}`));
  return empty("No company has been scored yet", "Fill this store with ", run, " or ", replay, ", or see a made-up day with ", demo, ".");
}

export function boardView() {
  const rows = new Map();
  const [body, notice, summary, alerts] = [h("tbody"), h("div"), h("span.muted"), h("div")];
  const movers = moversPanel();
  let [shown, total, orderedAt, registry] = [[], 0, -Infinity, []];

  const again = () => refresh(true);
  const watching = () => saved.get("board", market.setup?.watchlist.length ? "watchlist" : "all") === "watchlist";
  const scope = choice("Which companies", { all: "All", watchlist: "Watchlist" }, null, (value) => (saved.set("board", value), again()));
  const headings = COLUMNS.map((column) => heading(column, again));
  const more = h("button", { type: "button", onclick: () => ((chosen.limit += PAGE), again()) }, "Show more");
  const held = h("span.held", { title: "Rows keep their places while the pointer or the keyboard is on them" }, "Order held");

  // The registry knows former tickers, products, and companies that have no posts yet.
  const lookUp = latestOnly(
    () => (chosen.query ? get("companies", { q: chosen.query, limit: 8 }) : []),
    (found) => ((registry = found), again()),
    () => {},
  );
  const search = h("input", {
    id: "search",
    type: "search",
    placeholder: "Ticker or name",
    "aria-label": "Search companies",
    "aria-keyshortcuts": "/",
    value: chosen.query,
    oninput: () => (Object.assign(chosen, { query: search.value.trim(), limit: PAGE }), (registry = []), again(), lookUp()),
    onkeydown: (event) => {
      const first = rows.get(shown[0]?.company)?.link;
      if (event.key === "Enter") first?.click();
      if (event.key === "ArrowDown") first?.focus(), event.preventDefault();
    },
  });
  body.onkeydown = (event) => {
    const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (step) (event.target.closest("tr")[step]?.querySelector("a") ?? event.target).focus(), event.preventDefault();
  };

  function select(watched, at) {
    const all = [...market.board.values()];
    const silent = (named) => named.filter(({ company }) => !market.board.has(company));
    if (chosen.query) {
      const query = plain(chosen.query).replace(/^\$/, "");
      const listed = new Set(registry.map(({ company }) => company));
      const found = sorted(all.filter((u) => listed.has(u.company) || plain(`${u.company} ${u.name}`).includes(query)), at);
      const exact = (one) => plain(one.company) === query || plain(one.name) === query;
      return [...found, ...silent(registry)].sort((a, b) => exact(b) - exact(a));
    }
    if (!watching()) return sorted(all, at);
    const named = [...watched].map(([company, name]) => ({ company, name }));
    return [...sorted(all.filter((update) => watched.has(update.company)), at), ...silent(named)];
  }

  /** Under the pointer, rows keep their order and newcomers join at the end. */
  function arrange(selected, hold) {
    const kept = hold ? shown : [];
    const keptIds = new Set(kept.map(({ company }) => company));
    shown = [...kept, ...selected.filter(({ company }) => !keptIds.has(company))].slice(0, chosen.limit);
    total = selected.length;
    const ids = new Set(shown.map(({ company }) => company));
    for (const [company, row] of rows) if (!ids.has(company)) row.element.remove(), rows.delete(company);
    shown.forEach((one, place) => {
      if (!rows.has(one.company)) rows.set(one.company, boardRow(one, COLUMNS, () => refresh()));
      const { element } = rows.get(one.company);
      if (body.children[place] !== element) body.insertBefore(element, body.children[place] ?? null);
    });
  }

  function refresh(force = false) {
    const [at, watched, hold] = [now(), watchlist(), inUse(body)];
    if (market.ready && (force || performance.now() - orderedAt > REORDER_MS)) {
      orderedAt = performance.now();
      arrange(select(watched, at), hold && !force);
      movers.refresh(at);
    }
    for (const [company, row] of rows) row.show(market.board.get(company), watched.has(company), at);
    COLUMNS.forEach((column, i) => {
      const way = chosen.sort?.column === column && (chosen.sort.way > 0 ? "ascending" : "descending");
      way ? headings[i].setAttribute("aria-sort", way) : headings[i].removeAttribute("aria-sort");
    });
    scope.set(watching() ? "watchlist" : "all");
    held.hidden = !hold;
    more.hidden = total <= shown.length;
    fill(summary, total > shown.length && `${count(shown.length)} of `, counted(total, "company", "companies"));
    const wanted = shown.length ? null : advice(watching());
    redraw(notice, wanted?.textContent ?? null, () => wanted);
    showAlerts(alerts, market.alerts.slice(0, 5));
    loadTrends(shown.map(({ company }) => market.board.get(company)).filter(Boolean), () => refresh());
  }

  const table = h("table.board", { "aria-label": "Companies" }, h("thead", h("tr", headings)), body);
  const element = h(
    ".split",
    h("h1.unseen", "Board"),
    h(".stack", movers.element, h("section.panel", h("header", scope, search, held, summary), table, notice, h("footer", more))),
    panel("Latest alerts", alerts, h("a", { href: "/alerts" }, "All alerts")),
  );
  lookUp();
  return { title: "Board", element, refresh };
}
