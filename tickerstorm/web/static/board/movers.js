// The companies that are rising, falling and loudest, each with its leading story.

import { companyAddress } from "../lib/address.js";
import { arrange, h, redraw } from "../lib/dom.js";
import { inUse } from "../lib/hold.js";
import { panel } from "../lib/widgets.js";
import { leadingStories } from "../market/per-company.js";
import { doubtOf, market, outage } from "../market/state.js";
import { figureNamed, figureOf } from "../parts/figures.js";
import { storyLine } from "../parts/story.js";

const SHOWN = 3;
const LISTS = [
  { title: "Rising", name: "change", way: 1 },
  { title: "Falling", name: "change", way: -1 },
  { title: "Loudest", name: "buzz", way: 1 },
];

function moverItem(company) {
  const [name, figure, story] = [h("span.name"), h("b"), h("span")];
  const element = h("li", h("a", { href: companyAddress(company) }, h("span.line", h("span.ticker", company), name, figure), story));
  function show(update, figureName, leading) {
    redraw(name, update.name, () => update.name);
    redraw(figure, [update[figureName], update.provisional], () => figureOf(figureNamed(figureName), update));
    redraw(story, leading?.text, () => storyLine(leading));
  }
  return { element, show };
}

/** While the pointer is on a list, its places are held, with a sign if they would change. Its figures still move. */
function moverList({ title, name, way }) {
  const [body, none, held] = [h("ol"), h("li.muted"), h("span.held", { hidden: "" }, "Order held")];
  let items = new Map();

  function refresh(firm) {
    const measure = (update) => update[name] * way;
    const top = firm.filter((update) => measure(update) >= figureNamed(name).mover).sort((a, b) => measure(b) - measure(a)).slice(0, SHOWN).map((u) => u.company);
    const holding = items.size > 0 && inUse(body) && [...items.keys()].every((company) => market.board.has(company));
    held.hidden = !holding || String(top) === String([...items.keys()]);
    if (!holding) items = new Map(top.map((company) => [company, items.get(company) ?? moverItem(company)]));
    for (const [company, item] of items) item.show(market.board.get(company), name, leadingStories.of(company));
    const why = market.ready ? "No large move on firm evidence" : outage() ? "Not available" : "Loading…";
    redraw(none, why, () => why);
    arrange(body, items.size ? [...items.values()].map((item) => item.element) : [none]);
  }
  return { element: panel(title, body, held), companies: () => [...items.keys()], refresh };
}

export function movers() {
  const lists = LISTS.map(moverList);

  function refresh() {
    const firm = [...market.board.values()].filter((update) => !doubtOf(update));
    for (const list of lists) list.refresh(firm);
    leadingStories.load([...new Set(lists.flatMap((list) => list.companies()))].map((company) => market.board.get(company)), refresh);
  }
  return { element: h("section.movers", { "aria-label": "Top movers" }, lists.map((list) => list.element)), refresh };
}
