// A list of the user's choices of one kind.

import { pageOf } from "../lib/pages.js";
import { market } from "../market/state.js";
import { pagedList } from "../parts/list.js";

/** `kind` is its key in the choices. The options are those of a `pagedList`. */
export function choiceList(kind, options) {
  const list = pagedList({ name: kind, reloadMs: 0, load: () => pageOf(market.choices[kind], Infinity), ...options });
  return { element: list.element, refresh: (drawnWith) => list.refresh(null, market.choicesVersion, drawnWith) };
}
