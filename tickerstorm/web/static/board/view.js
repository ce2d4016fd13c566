// The whole board, under the top movers.

import { h } from "../lib/dom.js";
import { movers } from "./movers.js";
import { boardPanel } from "./panel.js";

export function boardView() {
  const parts = [movers(), boardPanel()];
  return { title: "Board", element: h(".stack", h("h1.unseen", "Board"), parts.map((part) => part.element)), refresh: () => parts.forEach((part) => part.refresh()) };
}
