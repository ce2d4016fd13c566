// The first screen: the news, with the latest alerts and the board beside it.

import { alertList } from "../alerts/list.js";
import { boardPanel } from "../board/panel.js";
import { welcome } from "../desk/welcome.js";
import { h } from "../lib/dom.js";
import { panel } from "../lib/widgets.js";
import { queryOfScope, scopeOf } from "../market/scope.js";
import { market } from "../market/state.js";
import { newsPanel } from "./panel.js";

/** The alerts have a column of their own on a wide screen. On a narrower one they stand above the board, or the news. */
const alertsShown = () => (innerWidth >= 1360 ? 7 : innerWidth > 900 ? 2 : 1);

export function newsView() {
  const [asking, news, alerts] = [welcome(), newsPanel(), alertList(alertsShown(), true)];
  const board = boardPanel({ beside: true });
  const latest = panel("Latest alerts", alerts.element, h("a", { href: "/alerts" }, "All alerts"));
  latest.classList.add("latest");

  function refresh() {
    for (const part of [asking, news, board]) part.refresh();
    alerts.refresh({ whose: queryOfScope(scopeOf()) }, `${market.alertsVersion} ${market.choicesVersion}`);
  }
  const element = h(".stack", h("h1.unseen", "News"), asking.element, h(".first-screen", news.element, latest, board.element));
  return { title: "News", element, refresh };
}
