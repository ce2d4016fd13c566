// Builds elements. A string only ever becomes a text node, so no data can be read as markup.

/** `h("a.link", {href}, "text")`. An attribute that starts with `on` is a listener; one that is false is left out. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return element;
}

const drawnFrom = new WeakMap();

/** Fills an element anew only if `data` has changed, so that a selection or a tooltip in it survives. */
export function redraw(element, data, draw) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  fill(element, draw());
}

const CAN_HOVER = matchMedia("(hover: hover)");
let pressed = null;
addEventListener("pointerdown", (event) => (pressed = { target: event.target, at: performance.now() }));

/** Whether the pointer, a finger or the keyboard is in an element, whose contents must then keep their places. */
export function inUse(element) {
  const touched = pressed && performance.now() - pressed.at < 1000 && element.contains(pressed.target);
  return touched || (CAN_HOVER.matches && element.matches(":hover")) || element.querySelector(":focus-visible") !== null;
}

export function panel(title, body, ...tools) {
  return h("section.panel", { "aria-label": title }, h("header", h("h2", title), tools), body);
}

export const empty = (title, ...advice) => h(".empty", h("strong", title), advice.length > 0 && h("p", advice));

export const tag = (text, kind = "", title = null) => h(`span.tag.${kind}`, { title }, text);

/** Buttons of which one is pressed. `set` on the result presses another, without calling `onChoice`. */
export function choice(label, options, chosen, onChoice) {
  const group = h(".choice", { role: "group", "aria-label": label });
  group.set = (value) => [...group.children].forEach((b) => b.setAttribute("aria-pressed", b.value === value));
  for (const [value, text] of Object.entries(options)) {
    group.append(h("button", { type: "button", value, onclick: () => (group.set(value), onChoice(value)) }, text));
  }
  group.set(chosen);
  return group;
}

/** What this browser remembers, as JSON. Where storage is blocked, it lasts as long as the page. */
export const saved = {
  memory: new Map(),
  get(name, fallback) {
    try {
      return JSON.parse(localStorage.getItem(`tickerstorm.${name}`)) ?? fallback;
    } catch {
      return this.memory.get(name) ?? fallback;
    }
  },
  set(name, value) {
    try {
      localStorage.setItem(`tickerstorm.${name}`, JSON.stringify(value));
    } catch {
      this.memory.set(name, value);
    }
  },
};
