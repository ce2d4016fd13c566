// The companies that the user follows.

import { companyAddress } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { button, panel, tag, toast } from "../lib/widgets.js";
import { FIXED } from "../market/choices.js";
import { market } from "../market/state.js";
import { unwatch } from "../market/watchlist.js";
import { choiceList } from "./list.js";
import { namesForm } from "./names-form.js";

function watchedItem({ company, name, fixed }) {
  const remove = () => unwatch(company).catch((error) => toast(error.message));
  return [
    h("a", { href: companyAddress(company) }, h("span.ticker", company), h("span.name", name)),
    fixed ? tag("fixed", "", FIXED) : button("×", remove, { class: "icon", "aria-label": `Remove ${name}`, disabled: market.setup.read_only }),
  ];
}

export function watchlistPanel() {
  const list = choiceList("watchlist", {
    identity: (one) => one.company,
    frame: h("ol.removable.watched"),
    draw: watchedItem,
    none: () => "With no watchlist, the news and the alerts are of the whole market.",
  });
  return { element: panel("Watchlist", [namesForm().element, list.element]), refresh: list.refresh };
}
