// The browser's notifications, and their switch.

import { open } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { spaced } from "../lib/names.js";
import { saved } from "../lib/saved.js";
import { dropdown } from "../lib/widgets.js";
import { watchlist } from "../market/watchlist.js";
import { headlineOf } from "../parts/story.js";
import { alertAddress } from "./item.js";

const MAX_AT_ONCE = 3;
const MARKS = { demo: "[made up] ", replay: "[replay] ", live: "" };
const CHOICES = { off: "Notifications: off", all: "Notify of all alerts", watchlist: "Notify of the watchlist" };

function chosen() {
  if (!saved.get("notify", false) || window.Notification?.permission !== "granted") return "off";
  return saved.get("alerts", "all");
}

export const notifying = () => chosen() !== "off";

function show(title, options, address) {
  try {
    new Notification(title, options).onclick = () => (focus(), open(address));
  } catch {
    saved.set("notify", false); // Android allows them only from a service worker.
  }
}

/** The stream carries no post's text, so the headline is asked for. */
async function bodyOf({ id, company, at, reason }) {
  const [found] = company ? await get("alerts", { id, company, since: at, until: at, stories: true }).catch(() => []) : [];
  return found?.leading_story?.text ? `${headlineOf(found.leading_story).headline}\n${reason}` : reason;
}

/** Many alerts at once make one notification. */
export async function notify(alerts) {
  if (!notifying()) return;
  const watched = watchlist();
  const wanted = alerts.filter((alert) => chosen() === "all" || !alert.company || watched.has(alert.company));
  const whose = (alert) => alert.company ?? "Source";
  if (wanted.length > MAX_AT_ONCE) {
    const body = [...new Set(wanted.map(whose))].join(", ");
    return show(`${MARKS[wanted[0].mode]}${wanted.length} new alerts`, { body, tag: "many" }, "/alerts");
  }
  for (const alert of wanted) {
    show(`${MARKS[alert.mode]}${whose(alert)}: ${spaced(alert.rule)}`, { body: await bodyOf(alert), tag: alert.id }, alertAddress(alert));
  }
}

export function notificationSwitch() {
  if (!window.Notification || !isSecureContext || Notification.permission === "denied") {
    return h("span.muted", { title: "Allow them for this site in the browser. They need https or localhost." }, "Notifications: blocked");
  }
  const select = dropdown("Notifications", async (value) => {
    saved.set("notify", value !== "off" && (await Notification.requestPermission()) === "granted");
    if (value !== "off") saved.set("alerts", value);
    select.set(chosen(), CHOICES);
  });
  select.set(chosen(), CHOICES);
  return select;
}
