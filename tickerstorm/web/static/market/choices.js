// Keeps the user's choices current. They live in the store, where another page or a command may change them too.

import { get } from "../lib/api.js";
import { market } from "./state.js";

export const READ_ONLY = "This service is read-only.";
export const FIXED = "A flag or a file sets this, so it cannot be changed here";

let asked = 0;

export async function loadChoices() {
  const turn = ++asked;
  const choices = await get("choices");
  if (turn !== asked) return;
  const { watchlist, rules, mutes } = (market.choices = choices);
  market.choicesVersion = JSON.stringify([watchlist, rules, mutes]);
}

/** Makes a change in the store, and has the page show it at once. */
export async function choose(write) {
  const outcome = await write();
  await loadChoices();
  market.ownChanges++;
  dispatchEvent(new Event("chosen"));
  return outcome;
}
