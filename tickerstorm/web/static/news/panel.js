// The stories of the watchlist or the whole market, live, with their filters.

import { change, param } from "../lib/address.js";
import { iso } from "../lib/clock.js";
import { h, redraw } from "../lib/dom.js";
import { SOURCES, sourceName, titled } from "../lib/names.js";
import { pageByLink } from "../lib/pages.js";
import { button, choice, dropdown, panel, searchBox } from "../lib/widgets.js";
import { queryOfScope, scopeChoice, scopeOf } from "../market/scope.js";
import { market, now } from "../market/state.js";
import { pagedList } from "../parts/list.js";
import { SIGNS } from "../parts/marks.js";
import { spanOf } from "../parts/period.js";
import { newsItem, oncePerHeadline, showAges } from "./item.js";
import { isNew, lastVisit, markAsRead, noteShown, storyKey } from "./visit.js";

const PAGE = 30;
const ORDERS = { newest: "Newest", impact: "Weightiest" };
const PERIODS = { all: "Any time", visit: "Since last visit", "6h": "Last 6 hours", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days" };
const FILTERS = ["search", "event", "sign", "min_impact", "source"];

const named = (any, names, nameOf) => ({ "": any, ...Object.fromEntries(names.map((name) => [name, nameOf(name)])) });

/** The built-in ones, and any of the user's own that is running. */
const sources = () => [...Object.keys(SOURCES), ...(market.status.mode === "live" ? market.status.sources.map(({ name }) => name) : [])];

function asked() {
  const sort = param("order", ORDERS) || "newest";
  const period = param("since", PERIODS) || (sort === "impact" ? "24h" : "all");
  return { scope: scopeOf(), whose: queryOfScope(scopeOf()), sort, period, filter: Object.fromEntries(FILTERS.map((name) => [name, param(name)])) };
}

function load({ whose, sort, period, filter }) {
  if (!whose) return { items: [] };
  const since = period === "all" ? "" : iso(period === "visit" ? lastVisit() : now() - spanOf(period));
  return pageByLink("news", { ...whose, sort, since, ...filter }, PAGE);
}

const isFiltered = ({ filter }) => Object.values(filter).some(Boolean);

/** The name under which a visit remembers a list, if it is in the order of time. */
const listName = (question) => (question.sort === "newest" && question.period === "all" ? JSON.stringify(question) : null);

function whyNone(question) {
  if (!question.whose) return "Your watchlist is empty: press ☆ beside a company, or add names under My desk.";
  if (isFiltered(question)) return "No story passes these filters.";
  const when = question.period === "all" ? "yet" : question.period === "visit" ? "since your last visit" : "in this period";
  return question.whose.watchlist ? `No news of your watchlist ${when}.` : `No news ${when}.`;
}

export function newsPanel() {
  let question = null;
  const list = pagedList({
    name: "news",
    reloadMs: 700,
    load,
    identity: storyKey,
    merge: (stories) => oncePerHeadline(stories).map((story) => ({ ...story, isNew: isNew(story, listName(question)) })),
    draw: (story) => newsItem(story, story.isNew),
    none: whyNone,
    onShow,
  });
  const scope = scopeChoice("Whose news");
  const orders = choice("Order of the news", ORDERS, (order) => change({ order }));
  const search = searchBox("Search the news", (text) => change({ search: text }, { replace: Boolean(param("search")) }), { placeholder: "Search" });
  const labels = { event: "Event", sign: "Sign", min_impact: "Impact", source: "Source", since: "Period" };
  const lists = Object.fromEntries(Object.entries(labels).map(([name, label]) => [name, dropdown(label, (value) => change({ [name]: value }))]));
  const read = button("", () => (markAsRead(), refresh()), { class: "link unread", hidden: "" });
  const clear = button("Clear", () => change(Object.fromEntries([...FILTERS, "since"].map((name) => [name, ""]))), { class: "link" });
  const filters = h(".filters", search, Object.values(lists), clear);
  const unfold = button("Filters", () => (unfold.ariaExpanded = filters.classList.toggle("unfolded")), { class: "unfold", "aria-expanded": "false" });
  const element = panel("News", [filters, list.element], read, scope, orders, unfold);
  element.classList.add("news-panel");

  function onShow(page) {
    showAges(list.element);
    if (page) noteShown(listName(question), page);
    const fresh = list.element.querySelectorAll(".tag.new").length;
    const text = fresh && `${fresh}${page.more && fresh === list.element.querySelectorAll("article").length ? "+" : ""} new · Mark as read`;
    redraw(read, text, () => text);
    read.hidden = !fresh;
  }

  function refresh() {
    if (!market.status) return;
    question = asked();
    const [{ filter }, { grades }] = [question, market.setup];
    scope.set(question.scope);
    orders.set(question.sort);
    search.set(filter.search);
    lists.event.set(filter.event, named("Any event", market.setup.events, titled));
    lists.sign.set(filter.sign, SIGNS);
    lists.min_impact.set(filter.min_impact, { "": "Any impact", [grades.news]: "News and up", [grades.decisive]: "Decisive" });
    lists.source.set(filter.source, named("Any source", sources(), sourceName));
    lists.since.set(question.period, PERIODS);
    clear.hidden = !filters.classList.toggle("filtered", isFiltered(question) || Boolean(param("since")));
    list.refresh(question, `${market.updates} ${market.choicesVersion} ${lastVisit()} ${Math.floor(now() / 300_000)}`);
  }
  return { element, refresh };
}
