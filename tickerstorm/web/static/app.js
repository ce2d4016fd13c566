// Chooses the view for the address, and redraws it as the market changes.

import { alertsView, notify, notifying } from "./alerts.js";
import { boardView } from "./board.js";
import { companyView } from "./company.js";
import { fill, saved } from "./dom.js";
import { connect } from "./feed.js";
import { showHealth } from "./health.js";
import { tryView } from "./try.js";

const $ = (selector) => document.querySelector(selector);
const LIGHT = matchMedia("(prefers-color-scheme: light)");

let view = null;
let path = null;
let unread = 0;
let drawing = false;

function draw() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    if (location.pathname === "/alerts") unread = 0;
    fill($("#unread"), unread > 99 ? "99+" : String(unread)).hidden = !unread;
    showHealth();
    view.refresh();
  });
}

function route() {
  path = location.pathname;
  const company = path.match(/^\/company\/(.+)/)?.[1];
  view?.close?.();
  view = company ? companyView(decodeURIComponent(company)) : ({ "/alerts": alertsView, "/try": tryView }[path] ?? boardView)();
  document.title = `${view.title} · tickerstorm`;
  fill($("#view"), view.element);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.pathname === path ? "page" : null;
  view.refresh();
  draw();
}

function open(address) {
  history.pushState(null, "", address);
  route();
  $("#view").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function applyTheme() {
  document.documentElement.dataset.theme = saved.get("theme", LIGHT.matches ? "light" : "dark");
  view?.repaint?.();
}

addEventListener("popstate", () => location.pathname !== path && route());
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']:not([target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  open(link.href);
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
  event.preventDefault();
  if (!$("#search")) open("/");
  $("#search").select();
});
LIGHT.addEventListener("change", applyTheme);
$("#theme").onclick = () => {
  saved.set("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  applyTheme();
};
// The table's headings stick just under the header, whose height changes with its banner.
new ResizeObserver(() => document.documentElement.style.setProperty("--top", `${$(".top").offsetHeight}px`)).observe($(".top"));

applyTheme();
route();
setInterval(draw, 500);
connect({
  onChange: draw,
  onAlert(alert) {
    unread++;
    fill($("#announce"), alert.reason);
    notify(alert, open);
  },
  neededWhileHidden: notifying,
});
