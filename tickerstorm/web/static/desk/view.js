// The user's own choices: the watchlist, the rules, what is muted and where alerts go.

import { h } from "../lib/dom.js";
import { READ_ONLY } from "../market/choices.js";
import { market } from "../market/state.js";
import { rulesPanel } from "../rules/panel.js";
import { deliveryPanel } from "./delivery.js";
import { mutesPanel } from "./mutes.js";
import { watchlistPanel } from "./watchlist.js";

export function deskView() {
  const columns = [[watchlistPanel(), mutesPanel()], [rulesPanel(), deliveryPanel()]];
  const element = h(
    ".stack.narrow",
    h("h1.unseen", "My desk"),
    market.setup.read_only && h("p.panel.none", `${READ_ONLY} Change these with the commands watchlist, rules and mute.`),
    h(".desk", columns.map((parts) => h(".stack", parts.map((part) => part.element)))),
  );
  return { title: "My desk", element, refresh: () => columns.flat().forEach((part) => part.refresh()) };
}
