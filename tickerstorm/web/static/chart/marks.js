// The alerts and events above a company's chart. Each opens what it stands for, as it does in its list.

import { alertAddress } from "../alerts/item.js";
import { stamp } from "../lib/clock.js";
import { fill, h } from "../lib/dom.js";
import { spaced } from "../lib/names.js";
import { counted } from "../lib/numbers.js";

const MAX_ALERTS = 150;
const MAX_EVENTS = 40;
/** An event with less than this share of the weightiest one's weight has a mark, but no label. */
const MIN_LABELLED_SHARE = 0.05;
const LETTER_PX = 6.5;
const AXES_PX = 108;

const percent = (share) => `${(100 * share).toFixed(3)}%`;

/** What an event counts for within the period on show. */
export const weightOf = (event) => event.mentions_within * (event.impact ?? 1);

/** `shaded` is a stretch of time to pick out, or null. An event is marked at its peak, and the weightier of two labels wins. */
export function showMarks(plot, { alerts, events, shaded, onEvent }) {
  const width = plot.element.clientWidth - AXES_PX;
  const inView = (time) => plot.share(Date.parse(time)) >= 0 && plot.share(Date.parse(time)) <= 1;
  const at = (time) => ({ tabindex: -1, style: { left: percent(plot.share(Date.parse(time))) } });
  const marked = events.filter((event) => event.mentions_within && inView(event.peak_at)).sort((a, b) => weightOf(b) - weightOf(a)).slice(0, MAX_EVENTS);
  const labelled = [];

  function eventMark(event) {
    const name = spaced(event.event);
    const [middle, half] = [plot.share(Date.parse(event.peak_at)) * width, (name.length * LETTER_PX) / 2 + 4];
    const fits = weightOf(event) >= MIN_LABELLED_SHARE * weightOf(marked[0]) && middle + half < width + 40 && labelled.every((other) => Math.abs(other.middle - middle) > other.half + half);
    if (fits) labelled.push({ middle, half });
    const title = `${name}, ${counted(event.mentions, "post")} from ${stamp(event.first_seen)}`;
    return h("button.mark.event-mark", { ...at(event.peak_at), title, onclick: () => onEvent(event) }, fits && h("span", name));
  }

  const alertMark = (alert) =>
    h("a.mark.alert-mark", { ...at(alert.at), href: alertAddress(alert), title: `${spaced(alert.rule)}, ${stamp(alert.at)}` });

  const [from, to] = shaded ? [shaded.since, shaded.until].map((time) => Math.max(0, Math.min(1, plot.share(time)))) : [];
  fill(
    plot.overlay,
    to > from && h(".shaded", { style: { left: percent(from), width: percent(to - from) } }),
    marked.map(eventMark).reverse(),
    alerts.filter((alert) => inView(alert.at)).slice(0, MAX_ALERTS).map(alertMark),
  );
}
