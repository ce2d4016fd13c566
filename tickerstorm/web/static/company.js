// One company: its figures, its chart, and the posts, topics, events and alerts behind them.

import { alertItem } from "./alerts.js";
import { get, latestOnly, request } from "./api.js";
import { mix, star } from "./board-row.js";
import { createChart, series } from "./chart.js";
import { choice, empty, fill, h, inUse, panel, redraw, tag } from "./dom.js";
import { doubtOf, market, now, watchlist } from "./feed.js";
import { DAY, HOUR, MEANINGS, arrowed, buzzOf, companyPath, count, counted, minute, signed, spaced, span, when, zOf } from "./format.js";
import { postItem } from "./post.js";

const RANGES = { "6h": 6 * HOUR, "24h": DAY, "7d": 7 * DAY, "30d": 30 * DAY, "1y": 365 * DAY, all: Infinity };
const ORDERS = { impact: "Impact", strongest: "Top", positive: "Positive", negative: "Negative", newest: "Newest" };
const STEPS_S = [60, 300, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400, 604_800, 2_592_000];
const MOST_STEPS = 190;
const MOST_EVENTS = 40;
const RELOAD_MS = 2500;

const iso = (time) => new Date(Math.max(0, time)).toISOString();

function figures(update) {
  const hours = market.setup.window_h;
  const figure = (label, value, title) => h("div", { title }, h("dt", label), h("dd", value));
  return [
    figure("Score", signed(update.score), MEANINGS.score),
    figure(`Change, ${hours} h`, arrowed(update.change), MEANINGS.change),
    figure("z", zOf(update), MEANINGS.z),
    figure("Buzz", buzzOf(update), MEANINGS.buzz),
    figure("Mentions", count(update.mentions), MEANINGS.mentions),
    figure(`Authors, ${hours} h`, count(update.authors)),
    figure(`Mix, ${hours} h`, mix(update)),
  ];
}

function terms(found, advice, onChoice) {
  if (!found.length) return h("p.none", advice);
  const most = Math.max(...found.map((one) => one.count));
  const row = ({ term, count: posts, sentiment, estimated, sample, company }) => {
    const bar = h("i");
    bar.style.width = `${(100 * posts) / most}%`;
    const name = company
      ? h("a", { href: companyPath(company) }, term)
      : h("button", { type: "button", onclick: () => onChoice(term) }, h("bdi", term));
    const cells = [h("td", estimated && "≈", count(posts)), h("td", signed(sentiment))];
    return h("tr", { title: sample }, h("th", { scope: "row" }, bar, name), cells);
  };
  const head = h("tr", ["Term", "Posts", "Sentiment"].map((label) => h("th", { scope: "col" }, label)));
  return h("table.terms", h("thead", head), h("tbody", found.map(row)));
}

function eventItem(event) {
  const line = h(".line", h("b", spaced(event.event)), h("span.rule", counted(event.mentions, "post")), when(event.first_seen, now()));
  return h("li.alert", h("span.symbol.event-mark", { "aria-hidden": "true" }), h(".what", line));
}

export function companyView(entry) {
  const query = new URLSearchParams(location.search);
  const zoomed = ["since", "until"].map((end) => Date.parse(query.get(end)));
  let range = zoomed[0] < zoomed[1] ? zoomed : Object.hasOwn(RANGES, query.get("range")) ? query.get("range") : null;
  let [named, order, negative, loaded, loadedAt, exported] = [null, "impact", false, null, 0, null];
  const [title, stats, note, posts, topics, related, events, alerts] = [h(".title"), h("dl.figures"), h("span.muted"), ...Array.from({ length: 5 }, () => h("div"))];
  const path = (rest) => `companies/${encodeURIComponent(named.company)}/${rest}`;

  function period() {
    const [since, until] = Array.isArray(range) ? range : [now() - RANGES[range], now()];
    return { since: iso(since), until: iso(until) };
  }

  async function loadBars(asked) {
    let [since, until] = [asked.since, asked.until].map(Date.parse);
    if (range === "all" || until - since > 3650 * DAY) {
      const [first] = await get(path("history"), { ...asked, interval: "day" });
      since = Math.min(first ? Date.parse(first.start) : until, until - DAY);
    }
    const { minute_retention_days, hour_retention_days, half_life_s } = market.setup;
    const age = (now() - since) / DAY;
    const finest = age <= minute_retention_days ? 60 : age <= hour_retention_days ? 3600 : 86_400;
    const stepS = STEPS_S.find((step) => step >= finest && (until - since) / 1000 / step <= MOST_STEPS * (step === 86_400 ? 4 : 1)) ?? STEPS_S.at(-1);
    const interval = stepS < 3600 ? "minute" : stepS < 86_400 ? "hour" : "day";
    // Earlier bars still weigh on the score at the start of the period.
    const bars = await get(path("history"), { interval, since: iso(since - 8000 * half_life_s), until: asked.until });
    exported = { interval, since: iso(since), until: asked.until, format: "csv" };
    return { stepS, steps: series(bars, since, until, stepS, half_life_s) };
  }

  /** Each part loads by itself, and one that the reader is pointing at waits for the next round. */
  function part(element, load, draw) {
    let pending = null;
    const show = () => pending && (!inUse(element) || run.forced) && (redraw(element, ...pending), (pending = null), (run.forced = false));
    const run = latestOnly(
      load,
      (found) => ((pending = [found, () => draw(found)]), show()),
      (error) => (error.status === 422 || (loaded = null), (pending = [error.message, () => h("p.none", error.message)]), show()),
    );
    return Object.assign(run, { show });
  }

  const list = (kind, item, advice) => (found) => (found.length ? h(`ol.${kind}`, found.map(item)) : h("p.none", advice));
  const [showEvents, showAlerts] = [list("alerts", eventItem, "No event in this period."), list("alerts", alertItem, "No alert in this period.")];
  const relate = (term) => ((word.value = term), load(true, [parts.related]));
  const word = h("input.word", { type: "search", "aria-label": "Terms related to this word", onchange: () => relate(word.value) });
  const parts = {
    posts: part(posts, () => get(path("posts"), { ...period(), order, limit: 15 }), list("posts", postItem, "No such posts in this period. Try a longer range.")),
    topics: part(topics, () => get(path("topics"), { ...period(), negative, limit: 10 }), (found) => terms(found, "No topic stands out in this period.", relate)),
    related: part(related, () => get("related", { ...period(), word: word.value.trim() || named.company, limit: 8 }), (found) => terms(found, "No term goes with it in this period.", relate)),
  };
  const loadChart = latestOnly(
    () => Promise.all([loadBars(period()), get(path("events"), period()), get("alerts", { ...period(), company: named.company, limit: 1000 })]),
    ([bars, happened, fired]) => {
      const biggest = happened.toSorted((a, b) => b.mentions - a.mentions).slice(0, MOST_EVENTS);
      const marks = [
        ...biggest.map((event) => ({ kind: "event", time: Date.parse(event.first_seen), label: spaced(event.event) })),
        ...fired.map((alert) => ({ kind: "alert", time: Date.parse(alert.at), label: spaced(alert.rule) })),
      ];
      chart.show({ ...bars, marks });
      const kept = market.setup.topic_retention_days;
      const older = now() - Date.parse(period().since) > (kept + 1) * DAY;
      fill(note, older && `Topics and events go back ${kept} days. `, `Steps of ${span(bars.stepS * 1000)}, in UTC`);
      redraw(events, happened, () => showEvents(happened.filter((event) => biggest.slice(0, 8).includes(event))));
      redraw(alerts, fired, () => showAlerts(fired.slice(0, 8)));
    },
    (error) => ((loaded = null), fill(note, error.message)),
  );

  function load(forced, some = Object.values(parts)) {
    for (const run of some) (run.forced ||= forced), run();
  }

  function choose(wanted) {
    range = wanted;
    ranges.set(range);
    history.replaceState(history.state, "", `?${new URLSearchParams(Array.isArray(range) ? period() : { range })}`);
    loadChart();
    load(true);
  }

  async function download() {
    const response = await request(`/api/${path("history")}?${new URLSearchParams(exported)}`);
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: `${named.company}-${exported.interval}.csv` }).click();
    URL.revokeObjectURL(href);
  }

  const chart = createChart((since, until) => choose([since, Math.max(until, since + 600_000)]));
  const ranges = choice("Range", Object.fromEntries(Object.keys(RANGES).map((key) => [key, key === "all" ? "All" : key])), range, choose);
  const orders = choice("Which posts", ORDERS, order, (value) => ((order = value), load(true, [parts.posts])));
  const tones = choice("Which topics", { all: "All", negative: "Negative" }, "all", (value) => ((negative = value === "negative"), load(true, [parts.topics])));
  const key = h("p.key", h("span.score-mark", "Score"), h("span.volume-mark", "Mentions"), h("span.alert-mark", "Alert"), h("span.event-mark", "Event"), note);
  const csv = h("button", { type: "button", onclick: () => exported && download().catch((error) => fill(note, error.message)) }, "CSV");
  const element = h(
    ".stack",
    { hidden: "" },
    h("section.panel.head", title, stats),
    h(
      ".split",
      h(".stack", panel("Score and volume", [chart.element, key], ranges, csv), panel("Posts that moved the score", posts, orders)),
      h(".stack", panel("Topics", topics, tones), panel("Related terms", related, word), panel("Events", events), panel("Alerts", alerts)),
    ),
  );

  let watch;
  const identify = latestOnly(
    () => get(`companies/${encodeURIComponent(entry)}`),
    (found) => {
      named = found;
      word.placeholder = `${named.company}, or any word`;
      watch = star(named.company, named.name, () => refresh());
      element.hidden = false;
      refresh();
    },
    (error) => {
      if (error.status !== 404) return;
      identify.busy = true;
      element.hidden = false;
      fill(element, h(".panel", empty("No such company", error.message, " ", h("a", { href: "/" }, "Search the board"))));
    },
  );

  function refresh() {
    if (!market.ready) return;
    if (!named) return void (identify.busy || market.lost || identify());
    const update = market.board.get(named.company);
    const [name, doubt] = [update?.name ?? named.name, update ? doubtOf(update) : "no posts yet"];
    document.title = `${named.company} ${name} · tickerstorm`;
    watch.set(watchlist().has(named.company));
    redraw(title, [doubt, update && minute(update.asOf)], () => [
      h("h1", watch, name, h("span.ticker", named.company), doubt && tag(doubt, "", MEANINGS[doubt])),
      h("p.muted", update ? `Newest post ${minute(update.asOf)} UTC` : "Its figures will appear here with its first post."),
    ]);
    stats.classList.toggle("doubtful", Boolean(doubt));
    redraw(stats, update?.seq ?? null, () => update && figures(update));
    if (!range) {
      const age = update ? now() - update.asOf : 0;
      range = Object.keys(RANGES).find((key) => RANGES[key] >= Math.max(doubt ? 7 * DAY : DAY, 2 * age));
      ranges.set(range);
    }
    Object.values(parts).forEach((run) => run.show());
    const version = `${update?.epoch} ${update?.seq} ${Math.floor(now() / 300_000)}`;
    const busy = loadChart.busy || Object.values(parts).some((run) => run.busy);
    if (busy) loadedAt = performance.now();
    else if (version !== loaded && !market.lost && (!loadedAt || performance.now() - loadedAt > RELOAD_MS)) {
      load(!loadedAt);
      loadChart();
      [loaded, loadedAt] = [version, performance.now()];
    }
  }

  return { title: entry, element, refresh, repaint: chart.repaint, close: chart.close };
}
