// Starts the page: shows the view for the address, and redraws it as the address or the market changes.

import { freshAlerts } from "./alerts/fresh.js";
import { notify, notifying } from "./alerts/notifications.js";
import { followAddress, open } from "./lib/address.js";
import { ZONES, zone } from "./lib/clock.js";
import { fill } from "./lib/dom.js";
import { saved } from "./lib/saved.js";
import { signOut, token } from "./lib/sign-in.js";
import { dropdown } from "./lib/widgets.js";
import { connect } from "./market/connection.js";
import { showHealth } from "./market/health.js";
import { market } from "./market/state.js";
import { viewFor } from "./routes.js";

const $ = (selector) => document.querySelector(selector);
const LIGHT = matchMedia("(prefers-color-scheme: light)");

let view = null;
let path = null;
let unread = 0;
let drawing = false;

/** A view is built from the service's setup, so there is none before that has come. */
function draw() {
  showHealth();
  $("#sign-out").hidden = !token();
  if (!market.setup) return;
  if (path !== location.pathname) {
    path = location.pathname;
    view?.close?.();
    view = viewFor(path);
    document.title = `${view.title} · tickerstorm`;
    fill($("#view"), view.element);
  }
  if (path === "/alerts") unread = 0;
  fill($("#unread"), unread > 99 ? "99+" : String(unread)).hidden = !unread;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.pathname === path ? "page" : null;
    // A tab leads back to its view as that was left.
    if (link.ariaCurrent) link.setAttribute("href", path + location.search + location.hash);
  }
  view.refresh();
}

function drawSoon() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => ((drawing = false), draw()));
}

function applyTheme() {
  document.documentElement.dataset.theme = saved.get("theme", LIGHT.matches ? "light" : "dark");
  view?.repaint?.();
}

followAddress(({ opened }) => {
  draw();
  if (!opened) return;
  $("#view").focus({ preventScroll: true });
  scrollTo(0, 0);
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']:not([target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  open(link.href);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  if (!$("#search")) open("/board");
  $("#search")?.select();
});
addEventListener("chosen", draw);
$("#sign-out").onclick = signOut;
$(".skip").onclick = (event) => (event.preventDefault(), $("#view").focus());

LIGHT.addEventListener("change", applyTheme);
$("#theme").onclick = () => {
  saved.set("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
};
const zones = dropdown("Time zone", (chosen) => (saved.set("zone", chosen), (path = null), draw()));
zones.set(zone(), ZONES);
$("#health").after(zones);
// The table's headings stick just under the header, whose height changes with its banner.
new ResizeObserver(() => document.documentElement.style.setProperty("--top", `${$(".top").offsetHeight}px`)).observe($(".top"));

const fresh = freshAlerts((alerts) => {
  unread += alerts.length;
  fill($("#announce"), alerts.at(-1).reason);
  notify(alerts);
});
applyTheme();
draw();
setInterval(drawSoon, 500);
connect({ onChange: drawSoon, alerts: fresh, neededWhileHidden: notifying });
