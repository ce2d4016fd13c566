// Turns a company's bars and closes into the even steps that a chart is drawn from. Times are in milliseconds.

import { companyRoute, get } from "../lib/api.js";
import { DAY, HOUR, MINUTE, iso } from "../lib/clock.js";
import { keptSince } from "../market/retention.js";
import { market, now } from "../market/state.js";
import { resolve } from "../parts/period.js";

const INTERVALS = { minute: MINUTE, hour: HOUR, day: DAY };
const STEPS = [1, 5, 15, 30, 60, 120, 360, 720].map((minutes) => minutes * MINUTE);
const MAX_STEPS = 190;
const MAX_DAYS = 760;
/** Bars older than this many half-lives no longer weigh on a score. */
const HALF_LIVES = 8;
/** A close stands over a weekend and a holiday, but not past the end of the prices. */
const CLOSE_STANDS = 5 * DAY;

/** The score after each of the bars `[start, score, weight]`: their mean by weight and recency, drawn towards 0 by the prior. */
export function runningScores(bars, prior = market.setup.prior_weight) {
  let [weights, sum, last] = [0, 0, bars[0]?.[0]];
  return bars.map(([start, score, weight]) => {
    const fade = 0.5 ** ((start - last) / 1000 / market.setup.half_life_s);
    [weights, sum, last] = [weights * fade + weight, sum * fade + weight * score, start];
    return weights ? sum / (weights + prior) : null;
  });
}

/**
 * How a period is cut up: `{since, until, step, interval, lastStep, coarse, gone}`. The steps after `lastStep` are yet to come.
 * `coarse` says that finer bars are no longer kept, and `gone` that none are. The whole history starts with the first bar.
 */
export async function planSteps(ends, companies) {
  let { since, until } = resolve(ends);
  const kept = await keptSince();
  if (ends.since === "all") {
    const days = await Promise.all(companies.map((company) => get(companyRoute(company, "history"), { interval: "day" })));
    since = Math.min(until - DAY, ...days.filter((bars) => bars.length).map(([first]) => Date.parse(first.start)));
  }
  const finest = Object.keys(INTERVALS).find((interval) => since >= kept[interval]) ?? "day";
  const fitting = STEPS.find((step) => (until - since) / step <= MAX_STEPS) ?? DAY * Math.ceil((until - since) / DAY / MAX_DAYS);
  const step = Math.max(fitting, INTERVALS[finest]);
  const interval = Object.keys(INTERVALS).findLast((name) => INTERVALS[name] <= step);
  const lastStep = Math.floor(now() / step) - Math.floor(since / step) + 2;
  return { since, until, step, interval, lastStep, coarse: step > fitting, gone: until < kept.day };
}

/** The start of each step, with one more at either end, so that a line runs from edge to edge even through one step. */
export function stepStarts({ since, until, step }) {
  const [first, last] = [Math.floor(since / step), Math.max(Math.ceil(until / step) - 1, Math.floor(since / step))];
  return Array.from({ length: last - first + 3 }, (_, i) => (first - 1 + i) * step);
}

/** For each step, the last of the `[time, value]` points before its end, if that still `holds` at the step's start. */
function standing(points, starts, step, holds) {
  let next = 0;
  return starts.map((start, i) => {
    const end = i === starts.length - 1 ? start : start + step;
    while (next < points.length && points[next][0] < end) next++;
    const [time, value] = points[next - 1] ?? [];
    return time !== undefined && holds(start, time) ? value : null;
  });
}

/** The bars that hold just the posts from one time up to another. */
async function loadBars(company, { since, until, interval }, source) {
  const found = await get(companyRoute(company, "history"), { ...barsQuery({ since, until, interval }), source });
  return found.map((bar) => ({ ...bar, start: Date.parse(bar.start) }));
}

export const barsQuery = ({ since, until, interval }) => ({ interval, since: iso(since), until: iso(until - 1), exact: true });

/** Gives the sum, in each step, of something about its bars. */
function columnsOf(bars, plan) {
  const starts = stepStarts(plan);
  return (valueOf) => {
    const column = starts.map(() => 0);
    for (const bar of bars) column[Math.floor((bar.start - starts[0]) / plan.step)] += valueOf(bar);
    return column;
  };
}

/** Columns of each step's `mentions`, and of the `weights` and weighted `sums` of its `score` and its `consumer` score. */
export async function loadSums(company, plan) {
  const column = columnsOf(await loadBars(company, plan), plan);
  const weighed = (score, weight) => ({ weights: column((bar) => bar[weight]), sums: column((bar) => bar[weight] * bar[score]) });
  return { mentions: column((bar) => bar.mentions), score: weighed("score", "weight"), consumer: weighed("consumer_score", "consumer_mentions") };
}

/** A column for `score` and `consumer` as they stood at each step's end, for its mentions, and for those of each label that count. */
export async function loadScores(company, plan, source = "") {
  const starts = stepStarts(plan);
  const staleAfter = Math.max(1000 * market.setup.stale_after_s, plan.step);
  const before = { ...plan, since: Math.max(0, starts[0] - Math.max(staleAfter, HALF_LIVES * 1000 * market.setup.half_life_s)), until: plan.since };
  const [earlier, bars] = await Promise.all([plan.since ? loadBars(company, before, source) : [], loadBars(company, plan, source)]);
  // A line ends where its company goes stale: drawn on through weeks with no post, it would claim to know.
  const holds = (start, last) => start - plan.step <= now() && start - last <= staleAfter;
  const line = (score, weight, prior) => {
    const some = [...earlier, ...bars].filter((bar) => bar[weight] > 0).map((bar) => [bar.start, bar[score], bar[weight]]);
    return standing(runningScores(some, prior).map((value, i) => [some[i][0], value]), starts, plan.step, holds);
  };
  const column = columnsOf(bars, plan);
  const counts = ["mentions", "positive", "neutral", "negative"].map((label) => [label, column((bar) => bar[label])]);
  return { score: line("score", "weight"), consumer: line("consumer_score", "consumer_mentions", 0), ...Object.fromEntries(counts) };
}

/** `{ticker, price}`, with the last close at each step's end, or null if the period has no price. */
export async function loadPrices(company, plan) {
  if (!market.setup.has_prices) return null;
  const starts = stepStarts(plan);
  const { ticker, closes } = await get(companyRoute(company, "prices"), { since: iso(Math.max(0, starts[0] - CLOSE_STANDS)), until: iso(starts.at(-1)) });
  const holds = (start, closed) => start - closed <= CLOSE_STANDS && start - plan.step <= Date.now();
  const price = standing(closes.map(({ at, close }) => [Date.parse(at), close]), starts, plan.step, holds);
  return price.some((close) => close !== null) ? { ticker, price } : null;
}
