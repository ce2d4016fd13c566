// A company's posts: searched, filtered and paged. A story, a term or an event opens its own posts here.

import { change, param } from "../lib/address.js";
import { companyRoute } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { KINDS, sourceName, spaced, titled } from "../lib/names.js";
import { counted } from "../lib/numbers.js";
import { pageByLink } from "../lib/pages.js";
import { button, chip, choice, dropdown, panel, searchBox } from "../lib/widgets.js";
import { withRetention } from "../market/retention.js";
import { pagedList } from "../parts/list.js";
import { SIGNS } from "../parts/marks.js";
import { periodThrough, queryOf, resolve } from "../parts/period.js";
import { postItem } from "../parts/post.js";

export const MAX_TERMS = 100;

const PAGE = 10;
const ORDERS = { impact: "Impact", strongest: "Strongest", newest: "Newest" };
const KIND_NAMES = { "": "Any kind", ...Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, titled(kind)])) };
const NO_TERM = { term: "", with: "", among: "" };
const NO_FILTER = { story: "", ...NO_TERM, event: "", during: "", search: "", sign: "", kind: "", source: "" };

/** Shows the posts of a story, a term or an event, in place of any other filter. */
export function openPosts(filter) {
  change({ ...NO_FILTER, ...filter });
  const posts = document.querySelector("#posts");
  posts.focus({ preventScroll: true });
  posts.scrollIntoView({ block: "start" });
}

export const openEvent = (event) => openPosts({ event: event.event, during: `${event.first_seen},${event.last_seen}` });

/** An open event's own stretch of time, which may reach outside the period, or null. */
function eventPeriod() {
  const [since = "", until = ""] = param("during").split(",");
  return Date.parse(since) <= Date.parse(until) ? periodThrough(since, until) : null;
}

function chosenFilter() {
  const free = ["source", "story", "term", "event", "search"].map((name) => [name, param(name)]);
  return { sign: param("sign", SIGNS), kind: param("kind", KINDS), ...Object.fromEntries(free) };
}

const isFiltered = (filter) => Object.values(filter).some(Boolean);

/** The route and the query for the very posts that a list of terms counted, if the address came from one. */
function countedBy(company) {
  const query = { term: param("term"), listed: MAX_TERMS };
  if (!query.term) return null;
  if (param("with")) return ["related/posts", { ...query, word: param("with"), company }];
  return param("among") ? [companyRoute(company, "topics/posts"), { ...query, negative: param("among") === "negative" }] : null;
}

function tally({ total, partial }, { counter, order, filter }) {
  if (total == null) return "";
  const posts = `${partial && (counter || isFiltered(filter)) ? "At least " : ""}${counted(total, "post")}`;
  if (counter) return [`${posts}, without copies, lists and bots. `, button("Show all of this company's posts with the term", () => change({ with: "", among: "" }), { class: "link" })];
  return isFiltered(filter) ? `${posts} ${total === 1 ? "matches" : "match"}.` : `${posts}${order === "newest" ? "" : ", shown by the strongest of each story"}.`;
}

export function postsPanel(company) {
  let question = null;
  const total = h("p.total");
  const list = pagedList({
    name: "posts",
    load({ period, counter, order, filter }) {
      const [route, query] = counter ?? [companyRoute(company, "posts"), { order, ...filter }];
      return withRetention(pageByLink(route, { ...queryOf(period), ...query }, PAGE), "posts", resolve(period));
    },
    frame: h("ol.posts"),
    row: "li.post",
    draw: (post, { filter }) => postItem(post, company, !filter.story && ((story) => openPosts({ story }))),
    none: ({ filter }) => (isFiltered(filter) ? "No post of this period passes these filters." : "No posts in this period."),
    onShow: (page) => redraw(total, [page?.total, page?.partial, question], () => page?.items.length > 0 && tally(page, question)),
  });
  const orders = choice("Order of the posts", ORDERS, (order) => change({ order }));
  const search = searchBox("Search the posts", (text) => change({ search: text }, { replace: Boolean(param("search")) }));
  const [signs, kinds, sources] = ["Sign", "Kind", "Source"].map((label) => dropdown(label, (value) => change({ [label.toLowerCase()]: value })));
  const opened = h("span.chips");
  const element = panel("Posts", [h(".filters", opened, search, signs, kinds, sources), total, list.element], orders);
  Object.assign(element, { id: "posts", tabIndex: -1 });

  /** `known` are the sources that the period has posts from. */
  function refresh(period, version, known) {
    const [filter, order, counter] = [chosenFilter(), param("order", ORDERS) || "impact", countedBy(company)];
    element.classList.toggle("filtered", isFiltered(filter));
    // No order or filter applies to the posts behind a count.
    for (const control of [orders, search, signs, kinds, sources]) control.hidden = Boolean(counter);
    orders.set(order);
    search.set(filter.search);
    signs.set(filter.sign, SIGNS);
    kinds.set(filter.kind, KIND_NAMES);
    sources.set(filter.source, { "": "Any source", ...Object.fromEntries(known.map((source) => [source, sourceName(source)])) });
    redraw(opened, [filter.story, filter.term, param("with"), filter.event], () => [
      filter.story && chip("One story", () => change({ story: "" })),
      filter.term && chip(`Term: ${filter.term}${param("with") && ` with ${param("with")}`}`, () => change(NO_TERM)),
      filter.event && chip(`Event: ${spaced(filter.event)}`, () => change({ event: "", during: "" })),
    ]);
    question = { period: (filter.event && eventPeriod()) || period, counter, order, filter };
    list.refresh(question, version);
  }
  return { element, refresh };
}
