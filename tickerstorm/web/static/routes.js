// Which view an address stands for.

import { alertsView } from "./alerts/view.js";
import { boardView } from "./board/view.js";
import { companyView } from "./company/view.js";
import { compareView } from "./compare/view.js";
import { deskView } from "./desk/view.js";
import { h } from "./lib/dom.js";
import { empty } from "./lib/widgets.js";
import { newsView } from "./news/view.js";
import { tryView } from "./try/view.js";

const VIEWS = { "/": newsView, "/board": boardView, "/alerts": alertsView, "/desk": deskView, "/compare": compareView, "/try": tryView };

function missingView() {
  const element = h(".panel", empty("There is no such page", "Check the address, or go to ", h("a", { href: "/" }, "the news"), "."));
  return { title: "No such page", element, refresh() {} };
}

/** A view is `{title, element, refresh}`, and may have `repaint` for a change of theme and `close`. */
export function viewFor(path) {
  const company = path.match(/^\/company\/([^/]+)$/)?.[1];
  // Unlike decodeURIComponent, this lets a stray percent sign pass.
  return company ? companyView(new URLSearchParams(`entry=${company.replaceAll(/[&+]/g, encodeURIComponent)}`).get("entry")) : (VIEWS[path] ?? missingView)();
}
