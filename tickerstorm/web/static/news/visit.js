// Which stories are new since this browser last showed the news.

import { saved } from "../lib/saved.js";
import { market, now } from "../market/state.js";

const MAX_LISTS = 4;

export const storyKey = (story) => `${story.company} ${story.id} ${story.first_at}`;

/**
 * A visit is `{epoch, at, lists}`. A feed may bring an item long after its date, so the time alone cannot tell: for
 * the last few lists in the order of time, `lists` holds which stories they began with, and how far back those went.
 */
let [last, present] = [null, null];

function begin() {
  const epoch = market.status?.epoch;
  if (present?.epoch === epoch) return;
  const kept = saved.get("visit", null);
  last = kept?.epoch === epoch ? kept : { epoch, at: now(), lists: [] };
  present = last;
}

export const lastVisit = () => (begin(), last.at);

export function isNew(story, list) {
  const [at, before] = [Date.parse(story.first_at), (begin(), last.lists.find((one) => one.list === list))];
  if (last.lists.some((one) => one.keys.includes(storyKey(story)))) return false;
  return at > last.at || at > before?.oldest;
}

/** Notes the first page of a list that is on the screen. `list` names it, or is null if it is not in the order of time. */
export function noteShown(list, page) {
  if (document.hidden || !market.status?.epoch) return;
  begin();
  const oldest = page.more ? Date.parse(page.items.at(-1).first_at) : 0;
  const entry = list === null ? [] : [{ list, oldest, keys: page.items.map(storyKey) }];
  // A list that is opened for the first time is the measure for what comes after.
  if (!last.lists.length) last = { ...last, lists: entry };
  present = { epoch: present.epoch, at: now(), lists: [...entry, ...present.lists.filter((one) => one.list !== list)].slice(0, MAX_LISTS) };
  if (JSON.stringify(present) !== JSON.stringify(saved.get("visit", null))) saved.set("visit", present);
}

export const markAsRead = () => (last = present);
