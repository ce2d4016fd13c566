// The strip under the top bar, which every view has: what kind of data this is, and whether it is flowing.

import { minute, stamp } from "../lib/clock.js";
import { h, redraw } from "../lib/dom.js";
import { spaced } from "../lib/names.js";
import { count } from "../lib/numbers.js";
import { tag } from "../lib/widgets.js";
import { market, outage } from "./state.js";

const MODES = { live: "Live", replay: "Replay of recorded posts", demo: "Demo: made-up posts" };

const light = (kind, title, ...text) => h(`span.light.${kind}`, { title }, text);

function sourceLight({ name, state, ok, detail, lag_s, figures }) {
  const facts = [spaced(state)];
  if (state !== "finished") {
    if (figures.progress != null) facts.push(`${Math.floor(figures.progress * 100)}%`);
    if (figures.cost_today_usd != null) facts.push(`$${figures.cost_today_usd.toFixed(2)} today`);
    facts.push(`lag ${lag_s.toFixed(1)} s`);
  }
  const kind = ok ? (state === "running" ? "good" : "idle.wide") : "bad";
  return light(kind, detail, h("b", name.replace(/^file:(.*):\w+$/, "$1")), ` ${facts.join(" · ")}`);
}

function strip({ status, lost }) {
  if (!status) return light(lost ? "bad" : "idle", null, lost ? "Disconnected" : "Connecting…");
  const fates = Object.entries(status.counts);
  const read = fates.reduce((sum, [, n]) => sum + n, 0);
  const breakdown = fates.map(([fate, n]) => `${count(n)} ${fate}`).join("\n");
  return [
    status.mode && tag(MODES[status.mode], status.mode),
    outage() ? light("bad", null, lost ? "Disconnected" : "Store away") : light("good.wide", null, "Connected"),
    !lost && status.sources.map(sourceLight),
    !outage() && !status.sources.length && light("idle", null, "No source has reported"),
    read > 0 && h("span.wide", { title: breakdown }, `${count(status.counts.scored ?? 0)} scored of ${count(read)} read`),
    status.now && h("span.clock", status.mode === "live" && !outage() ? "" : h("span.wide", "As of "), minute(status.now)),
  ];
}

function troubles({ status, lost }) {
  const age = status?.now ? ` These figures are from ${stamp(status.now)}.` : "";
  if (lost) return [["Connection lost.", `${lost}${age} Reconnecting…`]];
  if (status?.store_problem) return [["The store is away.", `${status.store_problem}${age} Waiting for it…`]];
  const unwell = status?.sources.filter((source) => !source.ok) ?? [];
  return unwell.map((source) => [`Source ${source.name}: ${spaced(source.state)}.`, source.detail]);
}

/** What is amiss while the figures still flow: a frozen feed or a gap in one, or a receiver that takes no messages. */
function warnings({ status }) {
  if (!status || outage()) return [];
  const sources = status.sources.filter((source) => source.state === "running" && source.detail);
  const receivers = status.receivers.filter(({ problem }) => problem);
  return [...sources.map(({ name, detail }) => [`Source ${name}:`, detail]), ...receivers.map(({ receiver, problem }) => [`Alerts do not reach ${receiver}:`, problem])];
}

function showBanner(banner, lines) {
  redraw(banner, lines, () => lines.map(([what, more]) => h("p", h("b", what), ` ${more}`)));
  banner.hidden = !lines.length;
}

export function showHealth() {
  const shown = h("div", strip(market));
  redraw(document.querySelector("#health"), shown.textContent, () => [...shown.children]);
  showBanner(document.querySelector("#trouble"), troubles(market));
  showBanner(document.querySelector("#warnings"), warnings(market));
  document.body.classList.toggle("offline", Boolean(outage()));
}
