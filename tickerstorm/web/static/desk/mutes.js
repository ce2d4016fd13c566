// The outlets, authors and phrases that the user does not want to hear.

import { addressOf } from "../lib/address.js";
import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, dropdown, panel, tag } from "../lib/widgets.js";
import { choose } from "../market/choices.js";
import { market } from "../market/state.js";
import { writingForm } from "./form.js";
import { choiceList } from "./list.js";

const KINDS = { outlet: "Outlet", author: "Author", phrase: "Phrase" };

export const mute = (one) => choose(() => send("POST", "mutes", one));

export const unmute = (one) => choose(() => send("DELETE", addressOf("mutes", one)));

export function mutesPanel() {
  const [kind, value] = [dropdown("What to mute", () => {}), h("input", { required: "", "aria-label": "Name or phrase", placeholder: "Name or phrase" })];
  kind.set("outlet", KINDS);
  const add = async () => (await mute({ kind: kind.value, value: value.value }), (value.value = ""));
  const form = writingForm("Mute", add, h(".fields", kind, value, h("button.primary", "Mute")));
  const remove = (one) => button("×", () => form.attempt(() => unmute(one)), { class: "icon", "aria-label": `Unmute ${one.value}`, disabled: market.setup.read_only });
  const list = choiceList("mutes", {
    identity: (one) => `${one.kind} ${one.value}`,
    frame: h("ol.removable"),
    draw: (one) => [h("span", tag(one.kind), h("bdi", one.value)), remove(one)],
    none: () => "Nothing is muted. A muted post leaves the news, and neither counts nor alerts.",
  });
  return { element: panel("Muted", [form, list.element]), refresh: list.refresh };
}
