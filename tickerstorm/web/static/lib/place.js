// The reader's place in a view: how far each list was loaded, and where the page was scrolled to.
// It is kept with the entry of the browser's history, so Back, Forward and a reload all return to it.

const PAUSE_MS = 150;
const MAX_WAIT_MS = 10_000;

let [timer, returning] = [null, null];

export const recall = (name) => history.state?.[name] ?? null;

export function remember(name, value) {
  if (JSON.stringify(recall(name)) !== JSON.stringify(value)) history.replaceState({ ...history.state, [name]: value }, "");
}

/** An item with the focus marks the place better than a distance does, since newer items may push it down. */
export function rememberPlace() {
  clearTimeout(timer);
  if (returning) return;
  const focused = document.activeElement?.closest("[data-key]");
  const item = Math.abs(focused?.getBoundingClientRect().top - innerHeight / 2) < innerHeight ? focused : null;
  remember("place", { y: scrollY, key: item?.dataset.key, top: item?.getBoundingClientRect().top });
}

/** A view loads part by part, so this calls `scroll` until that finds its place and all have come, or the reader moves. */
function keepTo(scroll) {
  const began = performance.now();
  function follow() {
    if (returning !== scroll) return;
    if ((scroll() && !document.querySelector("[aria-busy=true]")) || performance.now() - began > MAX_WAIT_MS) returning = null;
    else requestAnimationFrame(follow);
  }
  returning = scroll;
  requestAnimationFrame(follow);
}

export function returnToPlace() {
  clearTimeout(timer);
  const place = recall("place");
  if (!place) return stopReturning();
  keepTo(() => {
    const item = place.key && document.querySelector(`[data-key="${CSS.escape(place.key)}"]`);
    scrollTo(0, item ? scrollY + item.getBoundingClientRect().top - place.top : place.y);
    if (item && !item.contains(document.activeElement)) item.querySelector("a, button")?.focus({ preventScroll: true });
    return item || (!place.key && Math.abs(scrollY - place.y) < 2);
  });
}

/** Begins a view at an element, unless the reader has a place in it already. */
export const arriveAt = (selector) => returning || keepTo(() => (document.querySelector(selector)?.scrollIntoView(), true));

export const stopReturning = () => (returning = null);

history.scrollRestoration = "manual";
addEventListener("scroll", () => (clearTimeout(timer), (timer = setTimeout(rememberPlace, PAUSE_MS))));
for (const type of ["wheel", "pointerdown", "keydown", "input"]) addEventListener(type, stopReturning, { capture: true, passive: true });
