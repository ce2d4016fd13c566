// A score's path through time, and its sparkline.

import { get } from "./api.js";
import { market, now } from "./feed.js";
import { HOUR } from "./format.js";

export const SPARKLINE_H = 48;
const [WIDTH, HEIGHT] = [120, 26];
const REFRESH_MS = 2000;
const AT_A_TIME = 200;

/** The score after each of the bars `[start_s, score, weight]`: their mean by weight and recency, as it is published. */
export function running(bars, halfLifeS) {
  let [weights, sum, last] = [0, 0, bars[0]?.[0]];
  return bars.map(([start, score, weight]) => {
    const fade = 0.5 ** ((start - last) / halfLifeS);
    [weights, sum, last] = [weights * fade + weight, sum * fade + weight * score, start];
    return weights ? sum / weights : 0;
  });
}

const known = new Map();
let busy = false;
let askedAt = -Infinity;

const version = (update) => `${update.epoch}-${update.seq}`;

export const trendOf = (company) => known.get(company);

/** Fetches the bars of those companies that have changed. A first sight is fetched at once, and the rest now and then. */
export async function loadTrends(updates, onLoad) {
  const due = performance.now() - askedAt > REFRESH_MS;
  const wanted = updates.filter((u) => !known.has(u.company) || (due && known.get(u.company).version !== version(u)));
  if (busy || !wanted.length || market.lost || market.status?.store_problem) return;
  const fetchedAt = (update) => known.get(update.company)?.at ?? 0;
  const some = wanted.sort((a, b) => fetchedAt(a) - fetchedAt(b)).slice(0, AT_A_TIME);
  busy = true;
  const found = await get("sparklines", { companies: some.map((update) => update.company).join(",") }).catch(() => null);
  [busy, askedAt] = [false, performance.now()];
  for (const update of some) {
    const bars = found?.[update.company] ?? known.get(update.company)?.bars ?? [];
    known.set(update.company, { version: found && version(update), at: askedAt, bars });
  }
  onLoad();
}

function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

export function sparkline(update, way) {
  const from = now() - SPARKLINE_H * HOUR;
  const bars = (known.get(update.company)?.bars ?? []).filter(([start]) => start * 1000 < update.asOf);
  const points = running(bars, market.setup.half_life_s).map((score, i) => [bars[i][0] * 1000 + HOUR, score]);
  const shown = [...points.filter(([time]) => time < update.asOf), [update.asOf, update.score]].filter(([time]) => time >= from);
  if (!shown.length) return null;
  const reach = Math.max(1, ...shown.map(([, score]) => Math.abs(score)));
  const x = (time) => 2 + Math.min(1, (time - from) / (SPARKLINE_H * HOUR)) * (WIDTH - 5);
  const y = (score) => HEIGHT / 2 - (score / reach) * (HEIGHT / 2 - 2.5);
  const held = shown.flatMap((point, i) => (point[0] - shown[i - 1]?.[0] > HOUR ? [[point[0] - HOUR, shown[i - 1][1]], point] : [point]));
  const line = held.map(([time, score]) => `${x(time).toFixed(1)},${y(score).toFixed(1)}`).join(" ");
  const [first, last] = [x(shown[0][0]), x(update.asOf)];
  return svg(
    "svg",
    { class: `spark ${way}`, viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" },
    svg("line", { x1: 0, x2: WIDTH, y1: y(0), y2: y(0) }),
    svg("polygon", { points: `${first},${y(0)} ${line} ${last},${y(0)}` }),
    svg("polyline", { points: line }),
    svg("circle", { cx: last, cy: y(update.score), r: 2 }),
  );
}
