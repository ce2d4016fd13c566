// What a first visit asks: which companies to follow.

import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, toast } from "../lib/widgets.js";
import { choose } from "../market/choices.js";
import { market } from "../market/state.js";
import { namesForm } from "./names-form.js";

export function welcome() {
  /** It stays open for as long as it has unknown names to show. */
  let staying = false;
  const skip = button("Follow the whole market", () => form.attempt(() => choose(() => send("POST", "watchlist", []))), { class: "link" });
  const close = button("Done", () => ((staying = false), refresh()), { hidden: "" });
  const form = namesForm(onAdded, skip, close);
  const element = h(
    "section.panel.welcome",
    { "aria-label": "Your watchlist", hidden: "" },
    h("div", h("h2", "Which stocks do you follow?"), h("p.muted", "The news, the alerts and the morning brief will be of these.")),
    form.element,
  );

  function onAdded({ unknown }) {
    staying = unknown.length > 0;
    if (!staying) toast("Your watchlist is saved. Add a rule or your phone under ", h("a", { href: "/desk" }, "My desk"), ".");
    refresh();
  }

  function refresh() {
    const asking = !market.choices.asked && !market.setup.read_only;
    [element.hidden, skip.hidden, close.hidden] = [!asking && !staying, !asking, asking];
  }
  return { element, refresh };
}
