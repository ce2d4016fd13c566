// What a route tells of each of many companies, fetched again only for those whose figures have changed.

import { get } from "../lib/api.js";
import { outage } from "./state.js";

const REFRESH_MS = 2000;
const AT_A_TIME = 100;

const version = (update) => `${update.epoch}-${update.seq}`;

export function perCompany(route) {
  const known = new Map();
  let [busy, askedAt] = [false, -Infinity];
  const fetchedAt = (company) => known.get(company)?.at ?? 0;

  /** A company's first sight is fetched at once, and the rest now and then. */
  async function load(updates, onLoad) {
    const due = performance.now() - askedAt > REFRESH_MS;
    const wanted = updates.filter((update) => !known.has(update.company) || (due && known.get(update.company).version !== version(update)));
    if (busy || !wanted.length || outage()) return;
    const some = wanted.sort((a, b) => fetchedAt(a.company) - fetchedAt(b.company)).slice(0, AT_A_TIME);
    busy = true;
    const found = await get(route, { companies: some.map((update) => update.company).join(",") }).catch(() => null);
    [busy, askedAt] = [false, performance.now()];
    for (const update of some) {
      known.set(update.company, { version: found && version(update), at: askedAt, value: found ? found[update.company] : known.get(update.company)?.value });
    }
    onLoad();
  }

  return { load, fetchedAt, of: (company) => known.get(company)?.value };
}

export const leadingStories = perCompany("leading-stories");
