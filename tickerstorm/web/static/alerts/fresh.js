// Tells which alerts are fresh. After a break the service may send old ones again, and a live run begins with a backlog.

import { MINUTE } from "../lib/clock.js";
import { now } from "../market/state.js";

const MAX_AGE = 30 * MINUTE;
const GATHER_MS = 400;

/** `onFresh` gets the alerts that came together, as one list. */
export function freshAlerts(onFresh) {
  const known = new Set();
  let [newest, oldUpTo, gathered] = [-Infinity, -Infinity, []];

  function learn(alert) {
    const at = Date.parse(alert.at);
    const isFresh = !known.has(alert.id) && at > oldUpTo && (alert.mode !== "live" || now() - Date.parse(alert.seen_at ?? alert.at) < MAX_AGE);
    known.add(alert.id);
    // Trouble with a source is dated by the clock, which says nothing of how far a replay has come.
    if (alert.company) newest = Math.max(newest, at);
    return isFresh;
  }

  return {
    know: (alerts) => alerts.forEach(learn),
    interrupted: () => (oldUpTo = newest),
    take(alerts) {
      const waiting = gathered.length > 0;
      gathered.push(...alerts.filter(learn));
      if (gathered.length && !waiting) setTimeout(() => onFresh(gathered.splice(0)), GATHER_MS);
    },
  };
}
