// A list that loads itself, follows the market and pages to its end. With nothing to show, it says why.

import { arrange, h, redraw } from "../lib/dom.js";
import { inUse } from "../lib/hold.js";
import { recall, remember } from "../lib/place.js";
import { button } from "../lib/widgets.js";
import { market } from "../market/state.js";
import { loader } from "./loader.js";

/**
 * `load(question)` gives the first page, which may have a `note` to go under it and a `none` of its own. `name` is plural.
 * `frame` is the list or table, `row` the kind of element for an item, and `draw(item, question)` gives what is in it.
 * `none(question)` gives the words for an empty answer. `merge` may make one item of several, as pages come.
 */
export function pagedList({ name, load, frame = h("ol"), row = "li", draw, none, identity = (item) => item.id, merge = (items) => items, reloadMs, onShow }) {
  const first = loader(load, () => show(), reloadMs);
  const remark = h("div");
  const more = button("Show more", loadMore, { class: "more", "aria-label": `Show more ${name}` });
  const newer = button("", () => (take(), show(), scrolledInto() && element.parentElement.scrollIntoView()), { class: "newer" });
  const element = h(".list", h(".newer-place", newer), frame, remark, more);
  let [question, context, base, shown, failure, loadedBefore] = [];
  /** An item keeps its element, so that the focus stays with it whatever comes above it. */
  let rows = new Map();
  let ownChanges = market.ownChanges;

  const take = () => ([base, shown, failure] = [first.value, first.value, null]);
  const keyOf = (item) => `${name} ${identity(item)}`;

  async function loadMore() {
    const before = shown;
    try {
      const next = await before.more();
      const known = new Set(before.items.map(identity));
      const items = [...before.items, ...next.items.filter((item) => !known.has(identity(item)))];
      if (shown === before) [shown, failure] = [{ ...before, items, more: next.more }, null];
    } catch (error) {
      failure = error;
    }
    show();
  }

  /** Loads the pages that were on show when the reader left this place: down to the same item, or twice as far. */
  async function reload(wanted) {
    wanted.begun = true;
    const short = () => shown?.more && shown.items.length < 2 * wanted.count && !shown.items.some((item) => identity(item) === wanted.last);
    while (loadedBefore === wanted && !failure && short()) await loadMore();
    if (loadedBefore === wanted) (loadedBefore = null), show();
  }

  function scrolledInto() {
    const { top, bottom } = element.getBoundingClientRect();
    return top < 0 && bottom > innerHeight / 2;
  }

  function losesFocus() {
    const focused = frame.contains(document.activeElement) && document.activeElement.matches(":focus-visible") && document.activeElement.closest("[data-key]");
    return focused && !merge(first.value.items).some((item) => keyOf(item) === focused.dataset.key);
  }

  /** A newer first page waits, with a sign, while it would move what is being read. */
  function waitingText() {
    if (first.value === base) return "";
    if (!first.value || !base?.items.length || (shown === base && !loadedBefore && !inUse(element) && !scrolledInto() && !losesFocus())) return (take(), "");
    if (JSON.stringify(first.value) === JSON.stringify(base)) return "";
    const known = new Set(shown.items.map(identity));
    const fresh = merge(first.value.items.filter((item) => !known.has(identity(item)))).length;
    return fresh ? `Show ${fresh} new` : "Show newer figures";
  }

  function show() {
    const waiting = waitingText();
    redraw(newer, waiting, () => waiting);
    newer.hidden = !waiting;
    more.hidden = !shown?.more;
    element.ariaBusy = !first.error && (!shown || Boolean(loadedBefore));
    const items = merge(shown?.items ?? []);
    rows = new Map(items.map((item) => [keyOf(item), rows.get(keyOf(item)) ?? h(row, { "data-key": keyOf(item) })]));
    for (const item of items) redraw(rows.get(keyOf(item)), [item, context], () => draw(item, question));
    arrange(frame.tBodies?.[0] ?? frame, [...rows.values()]);
    frame.hidden = !items.length;
    const [kind, text] = remarkOf(failure ?? first.error);
    redraw(remark, [kind, text], () => text && h(`p.none.${kind}`, text));
    if (shown && element.isConnected) keepPlace();
    onShow?.(shown);
  }

  function keepPlace() {
    if (loadedBefore) return loadedBefore.begun || reload(loadedBefore);
    remember(`list ${name}`, shown === base ? null : { asked: JSON.stringify(question), count: shown.items.length, last: identity(shown.items.at(-1)) });
  }

  function remarkOf(error) {
    if (error) return ["problem", `The ${name} could not be loaded. ${error.message}`];
    if (!shown) return ["loading", `Loading ${name}…`];
    if (shown.partial) return ["", "Only the newest of this period's many posts were read. Choose a shorter period to take in all of them."];
    return ["", shown.items.length ? shown.note : (shown.none ?? none(question))];
  }

  return {
    element,
    items: () => shown?.items ?? [],
    /** The items are drawn again when `drawnWith` changes: it is whatever else their look depends on. */
    refresh(asked, version, drawnWith = null) {
      if (JSON.stringify(asked) !== JSON.stringify(question)) {
        const before = recall(`list ${name}`);
        loadedBefore = before?.asked === JSON.stringify(asked) ? { ...before } : null;
      }
      [question, context] = [asked, drawnWith];
      first.refresh(asked, version);
      if (ownChanges !== (ownChanges = market.ownChanges)) first.reload().then(() => (take(), show()));
      show();
    },
  };
}
