// An alert rule, and how often it would have fired, in words.

import { span } from "../lib/clock.js";
import { spaced } from "../lib/names.js";
import { count, counted } from "../lib/numbers.js";
import { market } from "../market/state.js";
import { figureNamed, figureText } from "../parts/figures.js";

const EITHER = new Intl.ListFormat("en-GB", { type: "disjunction" });

export function ruleText(rule) {
  const figure = figureNamed(rule.figure);
  const limits = ["above", "below"].filter((side) => rule[side] !== null).map((side) => `${side} ${figureText(figure, rule[side])}`).join(" or ");
  const watched = rule.above_if_watched === null ? "" : ` (${figureText(figure, rule.above_if_watched)} if watched)`;
  const whose = rule.companies.length ? ` for ${rule.companies.join(", ")}` : market.choices.watchlist.length ? " for the watchlist" : "";
  const events = EITHER.format(rule.events.map(spaced));
  if (rule.figure === "impact") {
    return `Fires${whose} on any ${events ? `${events} ` : ""}item from an outlet${limits && ` with an impact ${limits}${watched}`}, once for each story.`;
  }
  const evidence = rule.min_evidence ? `, on evidence of at least ${rule.min_evidence} in ${market.setup.window_h} h` : "";
  const pause = rule.cooldown_s ? `, at most once in ${span(rule.cooldown_s * 1000)}` : "";
  return `Fires${whose} when ${figure.title.toLowerCase()} goes ${limits}${watched}${events && ` on ${events} news`}${evidence}${pause}.`;
}

export function trialText({ times, days }) {
  if (!days) return "There is no history to try it on yet.";
  const period = days >= 2 ? `${count(days)} days` : counted(Math.max(1, Math.round(days * 24)), "hour");
  return `Would have fired ${counted(times, "time")} in the last ${period}.`;
}
