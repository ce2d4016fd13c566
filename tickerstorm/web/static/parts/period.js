// The period in the address: `since` and `until`, as the API and the command line take them, or `since=all`.

import { change, param } from "../lib/address.js";
import { DAY, HOUR, MINUTE, iso } from "../lib/clock.js";
import { now } from "../market/state.js";

export const PRESETS = { "6h": "6h", "24h": "24h", "7d": "7d", "30d": "30d", "365d": "1y", all: "All" };

export const OF_ONE_PERIOD = { alert: "", story: "", event: "", during: "" };

const UNITS = { m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY, y: 365 * DAY };
const LATEST = Date.UTC(2200, 0);
const MIN_LENGTH = 10 * MINUTE;

/** The milliseconds of a span such as 6h, or NaN. */
export function spanOf(text) {
  const [, amount, unit] = text.match(/^(\d{1,6}(?:\.\d+)?) *([mhdwy])$/i) ?? [];
  return amount * UNITS[unit?.toLowerCase()];
}

/** The moment that a text names, or NaN. `fromWall` places a time that names no zone. An end includes its whole date. */
export function momentOf(text, isEnd, fromWall = (time) => time) {
  if (spanOf(text) >= 0) return Math.max(0, now() - spanOf(text));
  const [, date, time, offset] = text.match(/^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+ -]\d\d:\d\d)?)?$/i) ?? [];
  // A plus sign that was pasted into an address arrives as a space.
  const given = Date.parse(`${date}T${time ?? "00:00"}${offset?.replace(" ", "+").toUpperCase() ?? "Z"}`);
  // A browser reads 30 February as a day in March.
  if (!(given >= 0 && given < LATEST) || !new Date(date).toJSON()?.startsWith(date)) return NaN;
  if (offset) return given;
  return isEnd && !time ? fromWall(given + DAY) : fromWall(given);
}

/** `{since, until}` in milliseconds for the two ends as they are written. A period stops just short of `until`. */
export function resolve({ since, until }) {
  return { since: since === "all" ? 0 : momentOf(since, false), until: until ? momentOf(until, true) : now() + 1 };
}

/** What is wrong with the two ends as they are written, or null. */
export function faultOf(ends) {
  const { since, until } = resolve(ends);
  const unread = Number.isNaN(since) ? ends.since : Number.isNaN(until) ? ends.until : null;
  if (unread !== null) return `Cannot read “${unread.slice(0, 40)}”: write 2026-03-02, 2026-03-02 14:30, or a span such as 6h or 7d.`;
  return since >= until ? "The period is empty: its start must come before its end." : null;
}

/** The ends as the address has them. `range` is the older name of `since`. */
export const writtenPeriod = () => ({ since: param("since") || param("range") || (param("until") && "all"), until: param("until") });

/** The ends to show: those of the address, unless it has none or faulty ones. */
export const chosenPeriod = (usual = "24h") => (faultOf(writtenPeriod()) ? { since: usual, until: "" } : writtenPeriod());

/** The ends of a period that takes in both of these times. */
export const periodThrough = (first, last) => ({ since: iso(first), until: iso(new Date(last).getTime() + 1) });

/** For the API, which includes both ends. A period that ends now is left open, for a post that has only just come. */
export function queryOf(ends) {
  const { since, until } = resolve(ends);
  return { since: iso(since), until: ends.until && iso(until - 1) };
}

/** An alert, a story and an event belong to the period in which they were opened, so they go with it. */
export const choosePeriod = (since, until = "") => change({ since, until, range: "", ...OF_ONE_PERIOD });

/** Chooses a period in milliseconds, on whole minutes and not too short to draw. */
export function chooseBetween(since, until) {
  const spare = Math.max(0, MIN_LENGTH - (until - since)) / 2;
  const whole = (time) => iso(Math.round(Math.min(LATEST - MINUTE, Math.max(0, time)) / MINUTE) * MINUTE);
  choosePeriod(whole(since - spare), whole(until + spare));
}
