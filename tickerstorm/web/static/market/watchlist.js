// The watchlist, which the store keeps, and the star that changes it.

import { send } from "../lib/api.js";
import { redraw } from "../lib/dom.js";
import { saved } from "../lib/saved.js";
import { button, toast } from "../lib/widgets.js";
import { READ_ONLY, choose } from "./choices.js";
import { market } from "./state.js";

/** Stars that this browser holds, by id, until a store that lasts has taken them. */
const ownStars = () => Object.entries(saved.get("stars", {})).filter(([, name]) => name);

/** Names by id. */
export function watchlist() {
  return new Map([...market.choices.watchlist.map(({ company, name }) => [company, name]), ...(market.setup.read_only ? ownStars() : [])]);
}

const forget = (companies) => saved.set("stars", Object.fromEntries(ownStars().filter(([company]) => !companies.includes(company))));

export const watch = (entries) => choose(() => send("POST", "watchlist", entries));

export const watchNew = (ticker, name) => choose(() => send("POST", "companies", { ticker, name }));

export const unwatch = (company) => (forget([company]), choose(() => send("DELETE", `watchlist/${encodeURIComponent(company)}`)));

/** The demo's store is thrown away, so the browser keeps its stars for the next. So it does with those that are unknown here. */
export async function moveStarsToStore() {
  if (!ownStars().length || market.setup.read_only) return;
  const missing = ownStars().filter(([company]) => !watchlist().has(company));
  if (missing.length && (await watch(missing.map(([company]) => company))).added.length) toast("This browser's stars are on the store's watchlist, which the alerts follow.");
  if (["live", "replay"].includes(market.status.mode)) forget([...watchlist().keys()]);
}

/** A company on the board may be in the writer's registry alone. */
async function watchAsNamed(ticker, name) {
  if ((await watch([ticker])).unknown.length) await watchNew(ticker, name);
}

/** `set` on the result says whether the company is watched. */
export function star(company, name) {
  const toggle = () => (watchlist().has(company) ? unwatch(company) : watchAsNamed(company, name)).catch((error) => toast(error.message));
  const element = button("", toggle, { class: "star", "aria-label": `Watch ${name}`, disabled: market.setup.read_only, title: market.setup.read_only && READ_ONLY });
  element.set = (watched) => redraw(element, watched, () => (element.setAttribute("aria-pressed", watched), watched ? "★" : "☆"));
  return element;
}
