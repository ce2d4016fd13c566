// The small parts that every view is made of.

import { fill, h, redraw } from "./dom.js";

export function panel(title, body, ...tools) {
  return h("section.panel", { "aria-label": title }, h("header", h("h2", title), tools), body);
}

export const empty = (title, ...advice) => h(".empty", h("strong", title), advice.length > 0 && h("p", advice));

export const table = (...headings) => h("table.terms", h("thead", h("tr", headings.map((text) => h("th", { scope: "col" }, text)))), h("tbody"));

export const tag = (text, kind = "", title = null) => h(`span.tag.${kind}`, { title }, text);

export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);

/** A filter that is in force, and that a press removes. */
export const chip = (text, onRemove) =>
  button([h("bdi", text), h("span", { "aria-hidden": "true" }, "×")], onRemove, { class: "chip", "aria-label": `Remove ${text}` });

/** Buttons of which at most one is pressed. `set` on the result says which. */
export function choice(label, options, onChoice) {
  const buttons = Object.entries(options).map(([value, text]) => button(text, () => onChoice(value), { value }));
  const group = h(".choice", { role: "group", "aria-label": label }, buttons);
  group.set = (value) => buttons.forEach((one) => one.setAttribute("aria-pressed", one.value === value));
  return group;
}

/** A list to pick from. `set` on the result gives it its value, and its texts by value. */
export function dropdown(label, onChoice) {
  const select = h("select", { "aria-label": label, onchange: () => onChoice(select.value) });
  select.set = (value, options) => {
    const all = Object.hasOwn(options, value) ? options : { ...options, [value]: value };
    redraw(select, all, () => Object.entries(all).map(([key, text]) => h("option", { value: key }, text)));
    if (select.value !== value) select.value = value;
  };
  return select;
}

/** A text box that reports once the typing pauses. `set` on the result changes it only when the given value changes. */
export function searchBox(label, onSearch, attributes = {}) {
  let [timer, known] = [null, null];
  const report = () => input.isConnected && onSearch((known = input.value.trim()));
  const oninput = () => (clearTimeout(timer), (timer = setTimeout(report, 300)));
  const input = h("input", { type: "search", "aria-label": label, placeholder: label, maxlength: 200, oninput, ...attributes });
  input.set = (value) => value !== known && (input.value = known = value);
  return input;
}

/** A line for what is wrong, which takes no room while nothing is. `say` on the result sets it. */
export function problemLine() {
  const line = h("p.problem", { role: "alert", hidden: "" });
  line.say = (text) => line.textContent !== (text ?? "") && (fill(line, text).hidden = !text);
  return line;
}

const TOAST_MS = 8000;
let toastTimer = null;

/** A passing message at the foot of the window, for a control that has no room for one. */
export function toast(...content) {
  const line = fill(document.querySelector("#toast"), content);
  line.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (line.hidden = true), TOAST_MS);
}
