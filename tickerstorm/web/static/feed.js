// What the page knows of the market, and the connection that keeps it current.

import { events, get, request } from "./api.js";
import { saved } from "./dom.js";

const SILENCE_MS = 20_000;
const HIDDEN_MS = 30_000;
const KEPT_ALERTS = 200;

export const market = {
  /** Each company's newest update. */
  board: new Map(),
  /** The newest first. */
  alerts: [],
  setup: null,
  status: null,
  /** Whether a whole board has arrived. */
  ready: false,
  /** Why the connection is down, and since when. */
  lost: null,
};

/** The clock's time for a live store, else that of its newest post. */
export const now = () => (market.status?.now ? Date.parse(market.status.now) : Date.now());

export const doubtOf = (update, at = now()) => (update.staleAt <= at ? "stale" : update.thin ? "thin" : "");

/** The service's watchlist, with what was starred and unstarred in this browser: names by id. */
export function watchlist() {
  const given = (market.setup?.watchlist ?? []).map(({ company, name }) => [company, name]);
  return new Map([...new Map([...given, ...Object.entries(saved.get("stars", {}))])].filter(([, name]) => name !== false));
}

export function toggleWatch(company, name) {
  saved.set("stars", { ...saved.get("stars", {}), [company]: watchlist().has(company) ? false : name });
}

function addAlerts(alerts) {
  const byId = new Map([...market.alerts, ...alerts].map((alert) => [alert.id, alert]));
  market.alerts = [...byId.values()].sort((a, b) => Date.parse(b.at) - Date.parse(a.at)).slice(0, KEPT_ALERTS);
}

/** Follows the service for as long as the page is open. */
export async function connect({ onChange, onAlert, neededWhileHidden }) {
  let lastId = null;

  async function reloadAlerts() {
    const stored = await get("alerts", { limit: KEPT_ALERTS });
    const known = new Set(market.alerts.map((alert) => alert.id));
    if (market.ready) stored.filter((alert) => !known.has(alert.id)).reverse().forEach(onAlert);
    market.alerts = [];
    addAlerts(stored);
  }

  async function take({ event, data, id }) {
    const message = data && JSON.parse(data);
    if (event === "update") {
      market.board.set(message.company, { ...message, staleAt: Date.parse(message.stale_at), asOf: Date.parse(message.as_of) });
    } else if (event === "status") {
      market.status = message;
      market.lost = null;
    } else if (event === "alert" && !market.alerts.some((alert) => alert.id === message.id)) {
      addAlerts([message]);
      onAlert(message);
    } else if (event === "gap" && message.stream === "updates") {
      market.board = new Map();
      if (message.reason === "new-store") market.alerts = [];
    } else if (event === "ready") {
      await reloadAlerts();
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
      market.setup = await get("setup");
      awaitMore();
      const headers = lastId ? { "Last-Event-ID": lastId } : {};
      for await (const some of events(await request("/api/stream?interval=0.25", { headers, signal: abort.signal }))) {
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
      market.lost = { reason, at: market.lost?.at ?? Date.now() };
      onChange();
      await new Promise((resolve) => setTimeout(resolve, Math.min(3000, 500 * 2 ** failures)));
    }
  }
}
