// What happened to a company, the weightiest first. Each event opens its posts.

import { weightOf } from "../chart/marks.js";
import { companyRoute, get } from "../lib/api.js";
import { when } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { spaced } from "../lib/names.js";
import { counted } from "../lib/numbers.js";
import { pageOf } from "../lib/pages.js";
import { button, panel } from "../lib/widgets.js";
import { withRetention } from "../market/retention.js";
import { now } from "../market/state.js";
import { pagedList } from "../parts/list.js";
import { queryOf, resolve } from "../parts/period.js";
import { openEvent } from "./posts.js";

const PAGE = 6;

function eventItem(event) {
  const line = [h("b.event-mark", spaced(event.event)), h("span.muted", counted(event.mentions, "post")), when(event.first_seen, now())];
  return button(line, () => openEvent(event), { class: "bare line entry", title: "Show its posts" });
}

export function eventsPanel(company) {
  async function biggest(period) {
    const events = await get(companyRoute(company, "events"), queryOf(period));
    return pageOf(events.sort((a, b) => weightOf(b) - weightOf(a)), PAGE);
  }
  const list = pagedList({
    name: "events",
    load: (period) => withRetention(biggest(period), "events", resolve(period)),
    draw: eventItem,
    none: () => "No event in this period.",
  });
  return { element: panel("Events", list.element), refresh: list.refresh };
}
