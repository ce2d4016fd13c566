// Figures and times as a person reads them. Direction shows in a sign or an arrow as well as in colour.

import { h } from "./dom.js";

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

export const MEANINGS = {
  score: "The mean of the mentions' scores, weighted by recency",
  change: "How far the score has moved over the recent window",
  z: "Standard errors between the score and the company's own baseline",
  buzz: "Recent volume as a multiple of the usual for these hours",
  mentions: "All posts scored for the company",
  thin: "Too few recent posts or authors to rely on",
  stale: "No post for a long while",
  provisional: "Rests on less than a week of history",
};

export function signedText(value, digits = 2) {
  if (value == null) return "–";
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : (value > 0 ? "+" : "−") + size;
}

export const direction = (value, digits = 2) => ({ "+": "up", "−": "down" })[signedText(value, digits)[0]] ?? "flat";

export const signed = (value, digits = 2) => h(`span.${direction(value, digits)}`, signedText(value, digits));

export function arrowed(value) {
  const way = direction(value);
  const arrow = way !== "flat" && h("span.arrow", { "aria-hidden": "true" }, way === "up" ? "▲" : "▼");
  return h(`span.${way}`, arrow, signedText(value));
}

const doubt = (update) => update.provisional && h("span.doubt", { title: MEANINGS.provisional }, "?");

export function zOf(update) {
  if (update.z == null) return signed(null);
  return [Math.abs(update.z) >= 2 ? signed(update.z, 1) : signedText(update.z, 1), doubt(update)];
}

export function buzzOf(update) {
  if (update.buzz == null) return signed(null);
  return [h(update.buzz >= 3 ? "span.loud" : "span", `${update.buzz.toFixed(1)}×`), doubt(update)];
}

export const count = (number) => number.toLocaleString("en-US");

export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

export const spaced = (name) => name.replaceAll(/[-_]/g, " ");

/** A time in UTC, such as 2026-03-05 14:31. */
export const minute = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");

export function span(ms) {
  const seconds = Math.max(0, ms / 1000);
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return ms < 2 * DAY ? `${Math.floor(ms / HOUR)} h` : `${Math.floor(ms / DAY)} d`;
}

/** The time of day if it is on the same date as `now`, else with its date. */
export function when(time, now) {
  const full = minute(time);
  return h("time", { datetime: time, title: `${full} UTC` }, full.startsWith(minute(now).slice(0, 10)) ? full.slice(11) : full);
}

export const companyPath = (company) => `/company/${encodeURIComponent(company)}`;
