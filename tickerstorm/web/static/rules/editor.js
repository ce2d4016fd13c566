// The form for a new rule or a changed one, which says as it is filled in how often the rule would have fired.

import { field, writingForm } from "../desk/form.js";
import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { titled } from "../lib/names.js";
import { button, dropdown } from "../lib/widgets.js";
import { choose } from "../market/choices.js";
import { market } from "../market/state.js";
import { figureNamed } from "../parts/figures.js";
import { trialText } from "./wording.js";

const PAUSE_MS = 350;
const HOUR_S = 3600;
const HINTS = { impact: "An opinion is about 0.05, news 0.35, and decisive news 1. Leave it empty for every item of the chosen events." };

export const ruleRoute = (name) => `rules/${encodeURIComponent(name)}`;

/** `rule` is the one to change, or null for a new one. */
export function ruleEditor(rule, onClose) {
  const number = (value, placeholder = "none") => h("input", { type: "number", step: "any", value, placeholder });
  const numbers = { above: number(rule?.above), below: number(rule?.below), above_if_watched: number(rule?.above_if_watched, "the same"), min_evidence: number(rule?.min_evidence, "usual") };
  const pause = number(rule && rule.cooldown_s / HOUR_S, "usual");
  const name = h("input", { required: "", value: rule?.name, readonly: Boolean(rule), placeholder: "broker-notes", autocomplete: "off" });
  const companies = h("input", { value: rule?.companies.join(", "), placeholder: "The watchlist, or all without one", autocomplete: "off" });
  const figure = dropdown("Watches", () => {});
  const watchable = market.setup.figures.filter((one) => one.alert).map((one) => [one.name, one.name === "impact" ? "One item's impact" : one.title]);
  figure.set(rule?.figure ?? "impact", Object.fromEntries(watchable));
  const boxes = [...new Set([...market.setup.events, ...(rule?.events ?? [])])].map((value) => h("input", { type: "checkbox", value, checked: Boolean(rule?.events.includes(value)) }));
  const [hint, trial] = [h("p.muted"), h("p.trial", { role: "status" })];
  const ofCompany = h(".fields", field("Least evidence", numbers.min_evidence), field("Hours between alerts", pause));
  let [timer, tries] = [null, 0];

  /** An empty box is null, which the service reads as its default. */
  function fields() {
    const valueOf = (input) => (input.value === "" ? null : Number(input.value));
    return {
      figure: figure.value,
      ...Object.fromEntries(Object.entries(numbers).map(([key, input]) => [key, valueOf(input)])),
      cooldown_s: pause.value === "" ? null : Math.round(pause.value * HOUR_S),
      companies: companies.value.split(/[,;]/).map((entry) => entry.trim()).filter(Boolean),
      events: boxes.filter((box) => box.checked).map((box) => box.value),
    };
  }

  async function tryOut() {
    const [turn, given] = [++tries, fields()];
    const complete = given.above !== null || given.below !== null || given.events.length > 0;
    const tried = () => send("POST", "rule-trials", { ...rule, ...given, name: name.value || "new" }).then(trialText, (error) => error.message);
    const text = complete ? await tried() : "Give a threshold or an event to see how often it would have fired.";
    if (turn === tries) fill(trial, text);
  }

  function changed() {
    ofCompany.hidden = figure.value === "impact";
    fill(hint, HINTS[figure.value] ?? figureNamed(figure.value).meaning);
    clearTimeout(timer);
    timer = setTimeout(tryOut, PAUSE_MS);
  }

  async function save() {
    await choose(() => (rule ? send("PATCH", ruleRoute(rule.name), fields()) : send("POST", "rules", { name: name.value, ...fields() })));
    onClose();
  }

  const form = writingForm(
    rule ? `Change ${rule.name}` : "New rule",
    save,
    h(".fields", field("Name", name), field("Companies", companies)),
    h("fieldset.events", h("legend", "Only these events"), boxes.map((box) => h("label", box, h("span", titled(box.value))))),
    h(".fields", field("Watches", figure), field("Above", numbers.above), field("Below", numbers.below), field("Above, if watched", numbers.above_if_watched)),
    hint,
    ofCompany,
    h(".fields", h("button.primary", "Save the rule"), button("Cancel", onClose), trial),
  );
  form.addEventListener("input", changed);
  changed();
  return form;
}
