// The connection that keeps the market current.

import { get, request, serverEvents } from "../lib/api.js";
import { loadChoices } from "./choices.js";
import { market } from "./state.js";
import { moveStarsToStore } from "./watchlist.js";

const SILENCE_MS = 20_000;
const HIDDEN_MS = 30_000;
const CHOICES_MS = 3000;
const CAUGHT_UP_ALERTS = 200;

/** Follows the service for as long as the page is open. `alerts` is told of alerts, and of each break in them. */
export async function connect({ onChange, alerts, neededWhileHidden }) {
  let [lastId, choicesAt] = [null, performance.now()];

  async function take({ event, data, id }) {
    const message = data && JSON.parse(data);
    if (event === "update") {
      // With no post that counts, the published 0 is no score at all.
      const score = message.mentions === message.uncounted ? null : message.score;
      market.updates++;
      market.board.set(message.company, { ...message, score, staleAt: Date.parse(message.stale_at), asOf: Date.parse(message.as_of) });
    } else if (event === "status") {
      // A service that starts while its store is away cannot say of what mode and time the figures on show are.
      const { mode, now } = (message.store_problem && !message.mode && market.status) || message;
      market.status = { ...message, mode, now };
      market.lost = null;
      if (performance.now() - choicesAt > CHOICES_MS && !message.store_problem) (choicesAt = performance.now()), loadChoices().catch(() => {});
    } else if (event === "alert") {
      market.alertsVersion++;
      alerts.take([message]);
    } else if (event === "gap") {
      market.alertsVersion++;
      alerts.interrupted();
      if (message.stream === "updates") market.board = new Map();
    } else if (event === "ready") {
      const stored = await get("alerts", { limit: CAUGHT_UP_ALERTS });
      market.ready ? alerts.take(stored.reverse()) : alerts.know(stored);
      await moveStarsToStore().catch(() => {}); // They stay in the browser for the next try.
      market.alertsVersion++;
      market.ready = true;
    }
    lastId = id ?? lastId;
  }

  // A browser opens only six connections to a host, so a tab that nobody needs gives up its own.
  let hiddenAt = performance.now();
  document.addEventListener("visibilitychange", () => (hiddenAt = performance.now()));
  const unneeded = () => document.hidden && !neededWhileHidden() && performance.now() - hiddenAt > HIDDEN_MS;

  for (let failures = 0; ; failures++) {
    const abort = new AbortController();
    let watchdog;
    const awaitMore = () => (clearTimeout(watchdog), (watchdog = setTimeout(() => abort.abort(), SILENCE_MS)));
    let reason = "The service cannot be reached.";
    try {
      // A page must open also while the store is away, in order to say so.
      [market.setup] = await Promise.all([get("setup"), loadChoices().catch(() => {})]);
      awaitMore();
      const headers = lastId ? { "Last-Event-ID": lastId } : {};
      for await (const some of serverEvents(await request("/api/stream?interval=0.25", { headers, signal: abort.signal }))) {
        awaitMore();
        for (const one of some) await take(one);
        failures = 0;
        onChange();
        if (unneeded()) break;
      }
    } catch (error) {
      if (error.status) reason = error.message;
    }
    clearTimeout(watchdog);
    abort.abort();
    if (unneeded()) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    } else {
      market.lost = reason;
      onChange();
      await new Promise((resolve) => setTimeout(resolve, Math.min(3000, 500 * 2 ** failures)));
    }
  }
}
