// The board: the companies of the watchlist or all, searched and sorted.

import { change, param } from "../lib/address.js";
import { fill, h, redraw } from "../lib/dom.js";
import { count, counted } from "../lib/numbers.js";
import { button, empty } from "../lib/widgets.js";
import { scopeChoice, scopeOf } from "../market/scope.js";
import { market, now, outage } from "../market/state.js";
import { watchlist } from "../market/watchlist.js";
import { doubtfulLast, sorted } from "./order.js";
import { boardSearch } from "./search.js";
import { boardTable } from "./table.js";

const REORDER_MS = 1000;

/** A search is of all companies, unless the address says otherwise. */
const boardScope = () => (param("q") ? scopeOf("all") : scopeOf());

/** Why there are no rows. */
function advice(registry, scope) {
  if (!market.ready) return outage() ? empty("The board cannot be loaded", outage()) : empty("Loading the board…");
  if (param("q")) {
    if (registry.error) return empty("The search failed", registry.error.message);
    if (!registry.value) return empty("Searching…");
    if (scope === "watchlist") return empty("No company on your watchlist matches", button("Search all companies", () => change({ show: "all" })));
    return empty("No company matches", "Try a ticker such as AAPL, or a name such as Umicore.");
  }
  if (scope === "watchlist") return empty("Your watchlist is empty", "Press ☆ beside a company, or ", h("a", { href: "/desk" }, "type some names"), ".");
  if (market.status.sources.some((source) => source.state === "running")) {
    return empty("Waiting for the first post", "The source is running, and no post has named a listed company yet.");
  }
  const [run, replay, demo] = ["run", "replay FILE", "demo"].map((command) => h("code", `tickerstorm ${command}`));
  return empty("No company has been scored yet", "Fill this store with ", run, " or ", replay, ", or see a made-up day with ", demo, ".");
}

/** `beside` the news it is shorter, and the news has the switch for the watchlist unless a search is under way. */
export function boardPanel({ beside = false } = {}) {
  const [table, page] = [boardTable(), beside ? 25 : 100];
  const search = boardSearch(() => refresh(true), table.focus);
  const [notice, summary, scope] = [h("div"), h("span.muted.summary"), scopeChoice("Which companies")];
  const limit = () => Math.max(page, Number(param("rows")) || 0);
  const more = button("Show more", () => change({ rows: limit() + page }, { replace: true }), { class: "more", "aria-label": "Show more companies" });
  const headlines = button("Headlines", () => change({ headlines: param("headlines") === "off" ? "" : "off" }), { class: "switch" });
  const held = h("span.held", { title: "Rows keep their places while the pointer or the keyboard is busy with them" }, "Order held");
  let [total, orderedAt, question] = [0, -Infinity, null];

  // The first star, or the last, would otherwise change which companies are shown.
  table.element.addEventListener("click", (event) => event.target.matches(".star") && change({ show: boardScope() }, { replace: true }));

  /** What a search finds comes with the best match first, until a column is chosen. */
  function selected() {
    const watched = boardScope() === "watchlist" && watchlist();
    const listed = watched ? [...watched].map(([company, name]) => ({ company, name })) : [...market.board.values()];
    const found = param("q") ? search.found().filter(({ company }) => !watched || watched.has(company)) : listed;
    if (param("q") && !table.sort()) return found;
    const scored = found.map(({ company }) => market.board.get(company)).filter(Boolean);
    return [...sorted(scored, table.sort(), now()), ...found.filter(({ company }) => !market.board.has(company))];
  }

  function refresh(asked = false) {
    asked ||= question !== (question = `${location.search} ${boardScope() === "watchlist" && [...watchlist().keys()]}`);
    search.refresh();
    if (market.ready && (asked || !total || performance.now() - orderedAt > REORDER_MS)) {
      const companies = selected();
      [total, orderedAt] = [companies.length, performance.now()];
      const divided = (!param("q") || table.sort()) && doubtfulLast(table.sort());
      table.order(companies.slice(0, limit()), { held: table.inUse() && !asked, divided });
    }
    headlines.ariaPressed = param("headlines") !== "off";
    table.refresh();
    scope.set(boardScope());
    scope.hidden = beside && !param("q");
    held.hidden = !table.inUse();
    more.hidden = total <= limit();
    fill(summary, market.ready && [total > limit() && `${count(limit())} of `, counted(total, "company", "companies")]);
    const wanted = total ? null : advice(search.registry, boardScope());
    redraw(notice, wanted?.textContent, () => wanted);
  }

  const header = h("header", beside && h("h2", "Board"), scope, search.input, held, summary, headlines);
  return { element: h("section.panel.companies", { "aria-label": "Board" }, header, table.element, notice, more), refresh };
}
