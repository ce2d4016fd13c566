// The marks for what happened, which way it points and how much it matters. None relies on colour alone.

import { h } from "../lib/dom.js";
import { spaced } from "../lib/names.js";
import { tag } from "../lib/widgets.js";
import { market } from "../market/state.js";

export const SIGNS = { "": "Any sign", positive: "Positive", neutral: "Neutral", negative: "Negative" };

/** `decisive`, `news` or `minor`. A post that was stored without an impact passes for news. */
export const gradeOf = (impact) => (impact === null ? "news" : Object.entries(market.setup.grades).find(([, least]) => impact >= least)[0]);

export const wayOf = (sign) => ({ positive: "up", negative: "down" })[sign] ?? "flat";

export const signMark = (sign) =>
  h(`span.symbol.${wayOf(sign)}`, { role: "img", "aria-label": sign, title: SIGNS[sign] }, { up: "▲", down: "▼", flat: "●" }[wayOf(sign)]);

export function impactMeter(impact) {
  if (impact == null) return null;
  const title = "Impact, from 0 to 1: an opinion is about 0.05, news 0.35, and decisive news 1";
  return h(`span.impact.${gradeOf(impact)}`, { title }, h("i"), h("i"), h("i"), h("span.unseen", "impact "), impact.toFixed(2));
}

export const eventTag = (event) => event && tag(spaced(event), "event");
