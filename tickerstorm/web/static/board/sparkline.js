// A score's recent path, for its row of the board.

import { runningScores } from "../chart/steps.js";
import { HOUR } from "../lib/clock.js";
import { svg } from "../lib/dom.js";
import { direction } from "../lib/numbers.js";
import { perCompany } from "../market/per-company.js";
import { market, now } from "../market/state.js";

export const SPARKLINE_H = 48;
const [WIDTH, HEIGHT] = [120, 26];

export const hourlyBars = perCompany("sparklines");

/** A score stands until the hour in which it changes, and the line breaks where the company went stale. */
function stretches(points) {
  const found = [];
  points.forEach((point, i) => {
    const quiet = point[0] - (points[i - 1]?.[0] ?? -Infinity);
    if (quiet > market.setup.stale_after_s * 1000) found.push([[point[0] - HOUR, point[1]]]);
    else if (quiet > HOUR) found.at(-1).push([point[0] - HOUR, points[i - 1][1]]);
    found.at(-1).push(point);
  });
  return found;
}

export function sparkline(update) {
  const [from, end] = [now() - SPARKLINE_H * HOUR, Math.max(update.asOf, Math.min(now(), update.staleAt))];
  const hours = (hourlyBars.of(update.company) ?? []).map(([startS, ...rest]) => [startS * 1000, ...rest]);
  const bars = hours.filter(([start, , weight]) => start < update.asOf && weight > 0);
  const points = runningScores(bars).map((score, i) => [bars[i][0] + HOUR, score]);
  const shown = [...points.filter(([time]) => time < update.asOf), [update.asOf, update.score], [end, update.score]].filter(([time]) => time >= from);
  if (!shown.length || update.score === null) return null;
  const reach = Math.max(1, ...shown.map(([, score]) => Math.abs(score)));
  const x = (time) => 2 + Math.max(0, Math.min(1, (time - from) / (SPARKLINE_H * HOUR))) * (WIDTH - 5);
  const y = (score) => HEIGHT / 2 - (score / reach) * (HEIGHT / 2 - 2.5);
  const shapes = (stretch) => {
    const line = stretch.map(([time, score]) => `${x(time).toFixed(1)},${y(score).toFixed(1)}`).join(" ");
    return [svg("polygon", { points: `${x(stretch[0][0])},${y(0)} ${line} ${x(stretch.at(-1)[0])},${y(0)}` }), svg("polyline", { points: line })];
  };
  return svg(
    "svg",
    { class: `spark ${direction(update.score)}`, viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" },
    svg("line", { x1: 0, x2: WIDTH, y1: y(0), y2: y(0) }),
    ...stretches(shown).flatMap(shapes),
    svg("circle", { cx: x(end), cy: y(update.score), r: 2 }),
  );
}
