// Times as a person reads and types them, in the time zone that this browser has chosen.

import { h } from "./dom.js";
import { saved } from "./saved.js";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const city = (zone) => zone.split("/").at(-1).replaceAll("_", " ");
export const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";

/** The zones on offer, with their names. */
export const ZONES = { UTC: "UTC", "America/New_York": "New York", [OWN_ZONE]: city(OWN_ZONE) };

export function zone() {
  const chosen = saved.get("zone", "UTC");
  return Object.hasOwn(ZONES, chosen) ? chosen : "UTC";
}

export const zoneName = () => (zone() === "UTC" ? "UTC" : `${ZONES[zone()]} time`);

// Swedish writes dates as ISO does.
const FORMATS = Object.fromEntries(
  Object.keys(ZONES).map((timeZone) => [timeZone, new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" })]),
);

/** Such as 2026-03-05 14:31. */
export const minute = (time) => FORMATS[zone()].format(new Date(time));

export const stamp = (time) => `${minute(time)} ${zoneName()}`;

export const iso = (time) => new Date(time).toISOString().replace(".000Z", "Z");

/** The moment at which the chosen zone's clocks show what UTC's show at `wall`. */
export function fromWallClock(wall) {
  const offset = (time) => Date.parse(`${minute(time).replace(" ", "T")}Z`) - Math.floor(time / MINUTE) * MINUTE;
  return wall - offset(wall - offset(wall));
}

export function span(ms) {
  const seconds = Math.max(0, ms / 1000);
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return ms < 2 * DAY ? `${Math.floor(ms / HOUR)} h` : `${Math.floor(ms / DAY)} d`;
}

/** Such as 5 Mar, for an ISO date. */
export const dayName = (date) => new Date(date).toLocaleDateString("en-GB", { timeZone: "UTC", day: "numeric", month: "short" });

/** The time of day if it is on the same date as `now`, else with its date. With `brief`, a recent date has no year. */
export function when(time, now, brief = false) {
  const [date, clock] = minute(time).split(" ");
  const day = minute(now).startsWith(date) ? "" : brief && now - Date.parse(time) < 180 * DAY ? dayName(date) : date;
  return h("time", { datetime: time, title: stamp(time) }, `${day} ${clock}`.trim());
}
