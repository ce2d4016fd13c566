// The alert rules: listed with how often each would have fired, switched, changed and added.

import { choiceList } from "../desk/list.js";
import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { titled } from "../lib/names.js";
import { button, panel, tag, toast } from "../lib/widgets.js";
import { FIXED, choose } from "../market/choices.js";
import { market } from "../market/state.js";
import { ruleEditor, ruleRoute } from "./editor.js";
import { ruleText, trialText } from "./wording.js";

const REMOVALS = { own: "Delete", changed: "Restore" };

/** The count comes after the rule, since it has to read the history. */
function trialLine(rule) {
  const line = h("p.muted", "Counting how often it would have fired…");
  send("POST", "rule-trials", rule).then(trialText, (error) => error.message).then((text) => fill(line, text));
  return line;
}

function ruleItem({ rule, on, origin }, onEdit) {
  const [title, locked] = [titled(rule.name), origin === "fixed" || market.setup.read_only];
  const write = (method, body) => choose(() => send(method, ruleRoute(rule.name), body)).catch((error) => toast(error.message));
  const action = (text, onclick) => button(text, onclick, { class: "link", "aria-label": `${text} ${title}` });
  return [
    h(
      ".line",
      button("", () => write("PATCH", { on: !on }), { class: "toggle", role: "switch", "aria-checked": String(on), "aria-label": title, disabled: locked }),
      h("b", title),
      origin === "fixed" ? tag(origin, "", FIXED) : origin !== "own" && tag(origin),
      !on && tag("off"),
      !locked && h("span.links", action("Change", () => onEdit(rule)), REMOVALS[origin] && action(REMOVALS[origin], () => write("DELETE"))),
    ),
    h("p", ruleText(rule)),
    trialLine(rule),
  ];
}

export function rulesPanel() {
  const editor = h(".editor");
  function edit(rule) {
    fill(editor, ruleEditor(rule, () => (fill(editor), add.focus())));
    editor.querySelector("input:not([readonly])").focus();
  }
  const add = button("New rule", () => edit(null), { class: "primary", disabled: market.setup.read_only });
  const list = choiceList("rules", {
    identity: ({ rule }) => rule.name,
    row: "li.rule",
    draw: (listed) => ruleItem(listed, edit),
    none: () => "There is no rule, so only trouble with a source gives an alert.",
  });
  // The counts depend on the watchlist and the mutes too.
  const refresh = () => list.refresh([market.choices.watchlist, market.choices.mutes]);
  return { element: panel("Rules", [editor, list.element], add), refresh };
}
