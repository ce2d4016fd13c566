// A company's topics, and the terms that go with it or with any word. Each opens its posts.

import { change, companyAddress, param } from "../lib/address.js";
import { companyRoute, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, signed } from "../lib/numbers.js";
import { pageOf } from "../lib/pages.js";
import { button, choice, panel, searchBox, table } from "../lib/widgets.js";
import { withRetention } from "../market/retention.js";
import { pagedList } from "../parts/list.js";
import { chosenPeriod, queryOf, resolve } from "../parts/period.js";
import { MAX_TERMS, openPosts } from "./posts.js";

const PAGE = 8;
/** A word of one post is no theme. */
const MIN_POSTS = 2;

function termRow({ term, count: posts, share, sentiment, estimated, sample, company }, { word, negative }) {
  const opened = { term: company ? `$${company}` : term, ...(word ? { with: word } : { among: negative ? "negative" : "topics" }) };
  const isOpen = Object.entries(opened).every(([name, value]) => param(name) === value);
  const opener = button(h("bdi", opened.term), () => openPosts(opened), { class: "bare", "aria-pressed": String(isOpen) });
  const page = company && h("a", { href: companyAddress(company, chosenPeriod()), "aria-label": `Open ${company}` }, "page");
  const name = h("th", { scope: "row", title: sample }, h("i", { style: { width: `${100 * share}%` } }), opener, page);
  return [name, h("td", estimated && "≈", count(posts)), h("td", signed(sentiment))];
}

const openTerm = () => ["term", "with", "among"].map((name) => param(name));

function termList(name, route, none) {
  async function recurring({ period, ...query }) {
    const found = (await get(route, { ...queryOf(period), ...query, limit: MAX_TERMS })).filter((term) => term.count >= MIN_POSTS);
    const most = Math.max(...found.map((term) => term.count));
    return pageOf(found.map((term) => ({ ...term, share: term.count / most })), PAGE);
  }
  return pagedList({
    name,
    identity: (one) => `${one.company} ${one.term}`,
    load: (question) => withRetention(recurring(question), "topics", resolve(question.period), name),
    frame: table("Term", "Posts", "Sentiment"),
    row: "tr",
    draw: termRow,
    none: () => none,
  });
}

export function topicsPanel(company) {
  const list = termList("topics", companyRoute(company, "topics"), "No term stands out in more than one post of this period.");
  const tones = choice("Which topics", { all: "All", negative: "Negative" }, (tone) => change({ topics: tone === "all" ? "" : tone }));
  function refresh(period, version) {
    const negative = param("topics") === "negative";
    tones.set(negative ? "negative" : "all");
    list.refresh({ period, negative }, version, openTerm());
  }
  return { element: panel("Topics", list.element, tones), refresh };
}

export function relatedPanel(company) {
  const list = termList("related terms", "related", "No term goes with it in more than one post of this period.");
  const keep = (word) => change({ word }, { replace: Boolean(param("word")) });
  const word = searchBox("Terms related to this word", keep, { placeholder: `${company}, or any word`, class: "word" });
  function refresh(period, version) {
    word.set(param("word"));
    list.refresh({ period, word: param("word") || company }, version, openTerm());
  }
  return { element: panel("Related terms", list.element, word), refresh };
}
