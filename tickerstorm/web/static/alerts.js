// The alert feed, as a view and as a panel, and the browser's notifications.

import { choice, empty, h, inUse, panel, redraw, saved, tag } from "./dom.js";
import { market, now, watchlist } from "./feed.js";
import { companyPath, direction, spaced, when } from "./format.js";

export const notifying = () => saved.get("notify", false) && window.Notification?.permission === "granted";

const wanted = (alert, watched) => !alert.company || watched.has(alert.company);

export function notify(alert, open) {
  if (!notifying() || (saved.get("alerts", "all") === "watchlist" && !wanted(alert, watchlist()))) return;
  const mode = { demo: "[made up] ", replay: "[replay] ", live: "" }[alert.mode];
  const title = `${mode}${alert.company ?? "Source"}: ${spaced(alert.rule)}`;
  try {
    new Notification(title, { body: alert.reason, tag: alert.id }).onclick = () => {
      focus();
      open(alert.company ? companyPath(alert.company) : "/alerts");
    };
  } catch {
    saved.set("notify", false); // Android allows them only from a service worker.
  }
}

export function alertItem(alert) {
  const way = !alert.company ? "source" : alert.figure === "buzz" ? "loud" : direction(alert.value);
  const symbol = { up: "▲", down: "▼", source: "!" }[way] ?? "◆";
  const topics = alert.topics.filter((topic) => topic !== alert.event);
  const tags = [alert.event && tag(spaced(alert.event), "event"), topics.map((topic) => tag(topic))].flat().filter(Boolean);
  return h(
    "li.alert",
    h(`span.symbol.${way}`, { "aria-hidden": "true" }, symbol),
    h(
      ".what",
      h(
        ".line",
        alert.company ? h("a.ticker", { href: companyPath(alert.company) }, alert.company) : h("b", "Source"),
        h("span.rule", spaced(alert.rule)),
        when(alert.at, now()),
      ),
      h("p", alert.reason),
      tags.length > 0 && h(".tags", tags),
    ),
  );
}

/** Shows alerts in an element, but not while that would move one away from the pointer. */
export function showAlerts(element, alerts, force = false) {
  if (!market.ready || (!force && inUse(element) && element.querySelector("li"))) return;
  redraw(element, [alerts.map((alert) => alert.id), new Date(now()).getUTCDate()], () =>
    alerts.length
      ? h("ol.alerts", alerts.map(alertItem))
      : empty("No alerts yet", "One fires when a company's sentiment or volume is far from its own usual. That takes a day of history."),
  );
}

function notifyButton() {
  const button = h("button", { type: "button", onclick: toggle });
  const show = () => {
    const blocked = !window.Notification || !isSecureContext || Notification.permission === "denied";
    button.disabled = blocked;
    button.title = blocked ? "Allow notifications for this site in the browser. They need https or localhost." : "";
    button.textContent = `Notifications: ${blocked ? "blocked" : notifying() ? "on" : "off"}`;
    button.setAttribute("aria-pressed", notifying());
  };
  async function toggle() {
    saved.set("notify", !notifying() && (await Notification.requestPermission()) === "granted");
    show();
  }
  show();
  return button;
}

export function alertsView() {
  const list = h("div");
  const refresh = (force) => {
    const watched = watchlist();
    const all = saved.get("alerts", "all") === "all";
    showAlerts(list, market.alerts.filter((alert) => all || wanted(alert, watched)), force);
  };
  const filter = choice("Whose alerts", { all: "All", watchlist: "Watchlist" }, saved.get("alerts", "all"), (value) => {
    saved.set("alerts", value);
    refresh(true);
  });
  const element = h(".column", h("h1.unseen", "Alerts"), panel("Alerts", list, filter, notifyButton()));
  return { title: "Alerts", element, refresh };
}
