// Several companies' lines on one chart, and each one's figure for the period.

import { AXIS, colour } from "../chart/plot.js";
import { loadPrices, loadSums, planSteps } from "../chart/steps.js";
import { h } from "../lib/dom.js";
import { count, signedText } from "../lib/numbers.js";
import { market } from "../market/state.js";

/** A smoothed line takes in the steps up to this share of the chart's width away. */
const REACH = 1 / 25;
/** A line breaks after this many steps with no post, if the company has gone stale by then. */
const MAX_QUIET_STEPS = 3;

/** The weight of neutral posts that each mean is given, so that a post or two makes no spike. */
const PRIOR = 3;

const total = (column) => column.reduce((a, b) => a + b, 0);

export const reachOf = ({ since, until, step }) => Math.max(1, Math.round((REACH * (until - since)) / step));

/** Each step with those around it, the nearer weighing more. */
function blurred(column, reach) {
  return column.map((_, i) => total(column.slice(Math.max(0, i - reach), i + reach + 1).map((value, j) => value * (1 - Math.abs(j - Math.min(i, reach)) / (reach + 1)))));
}

const meanScore = (name) => async (company, plan) => {
  const { weights, sums } = (await loadSums(company, plan))[name];
  const mean = (sum, weight) => sum / (weight + PRIOR);
  const near = [sums, weights].map((column) => blurred(column, reachOf(plan)));
  const quiet = Math.max(MAX_QUIET_STEPS, Math.ceil((1000 * market.setup.stale_after_s) / plan.step));
  const heard = (i) => weights.slice(Math.max(0, i - quiet), i + 1).some(Boolean) && i <= plan.lastStep;
  return total(weights) ? { column: weights.map((_, i) => (heard(i) ? mean(near[0][i], near[1][i]) : null)), figure: mean(total(sums), total(weights)) } : null;
};

async function mentionRate(company, plan) {
  const { mentions } = await loadSums(company, plan);
  const [near, steps] = [mentions, mentions.map((_, i) => Number(i > 0 && i <= plan.lastStep && i < mentions.length - 1))].map((column) => blurred(column, reachOf(plan)));
  return { column: near.map((value, i) => (i <= plan.lastStep ? value / steps[i] : null)), figure: total(mentions) };
}

/** Prices differ in size and currency, so each is drawn as its change since its first close in the period. */
async function priceChange(company, plan) {
  const { price } = (await loadPrices(company, plan)) ?? {};
  const first = price?.find((close) => close !== null);
  const column = price?.map((close) => (close === null ? null : 100 * (close / first - 1)));
  return column && { column, figure: column.findLast((change) => change !== null) };
}

const ofScores = { write: (value) => signedText(value), least: [-0.2, 0.2], smoothed: true };

/** What can be compared. `least` is how far from zero the axis reaches at the least. */
export const MEASURES = {
  score: { title: "Score", figure: "Mean score", load: meanScore("score"), ...ofScores },
  consumer: { title: "Consumer", figure: "Mean consumer score", load: meanScore("consumer"), ...ofScores },
  mentions: { title: "Mentions", figure: "Mentions", load: mentionRate, write: (value) => count(value, Number(!Number.isInteger(value))), least: [0, 1], smoothed: true },
  price: { title: "Price", figure: "Change in price", load: priceChange, write: (value) => `${signedText(value, 1)}%`, least: [-1, 1] },
};

export const swatch = (place) => ({ style: { "--tone": `var(--line-${place + 1})` } });

/** What `plot.show` takes, with each company's `figures` for the whole period, and those with nothing to draw as `blank`. */
export async function loadLines({ companies, measure, period }) {
  const [{ title, load, write, least, smoothed }, plan] = [MEASURES[measure], await planSteps(period, companies)];
  const found = await Promise.all(companies.map((company) => load(company, plan)));
  const drawn = companies.map((company, place) => ({ company, place, ...found[place] })).filter(({ column }) => column);
  const range = (_, low, high) => [1.08 * Math.min(least[0], low ?? 0), 1.08 * Math.max(least[1], high ?? 0)];
  return {
    plan,
    smoothed,
    figures: Object.fromEntries(drawn.map(({ company, figure }) => [company, write(figure)])),
    blank: companies.filter((company) => !drawn.some((line) => line.company === company)),
    label: `${title} of ${drawn.map((line) => line.company).join(", ") || "no company"}`,
    shape: `${measure} ${drawn.map((line) => line.place)}`,
    columns: drawn.map((line) => line.column),
    options: {
      padding: [14, 24, 0, 0],
      scales: { y: { range } },
      axes: [{ ...AXIS, scale: "y", size: 56, values: (_, ticks) => ticks.map((tick) => write(tick)) }],
      series: drawn.map(({ place }) => ({ scale: "y", stroke: colour(`line-${place + 1}`), width: 2, points: { show: false } })),
    },
    read: (i) => drawn.map((line) => line.column[i] !== null && h("span.line-mark", swatch(line.place), `${line.company} ${write(line.column[i])}`)),
  };
}
