// An alert in a list. A press anywhere on it opens its company at that time.

import { companyAddress } from "../lib/address.js";
import { DAY, HOUR, MINUTE, iso, when } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { spaced } from "../lib/names.js";
import { tag } from "../lib/widgets.js";
import { market, now } from "../market/state.js";
import { figureNamed, figureText } from "../parts/figures.js";
import { eventTag, impactMeter, signMark } from "../parts/marks.js";
import { isOutlet, sourceLink } from "../parts/post.js";
import { storyLine } from "../parts/story.js";

const BRIEF_TAGS = 2;

/** The recent window as it was when an alert fired, whose posts the rule looked at. */
export const windowOf = (alert) => ({ since: Date.parse(alert.at) - market.setup.window_h * HOUR, until: Date.parse(alert.at) });

export const isOfOneItem = (alert) => alert.figure === "impact";

/** The day before an alert, and what has come after it. An alert on one item opens its story too. */
export function alertAddress(alert) {
  if (!alert.company) return "/alerts";
  const at = Math.floor(Date.parse(alert.at) / MINUTE) * MINUTE;
  const before = Math.max(DAY, (market.setup.window_h + 6) * HOUR);
  const after = now() - at > DAY ? DAY : 6 * HOUR;
  return companyAddress(alert.company, { since: iso(at - before), until: iso(at + after), alert: alert.id, story: isOfOneItem(alert) && alert.story });
}

export function alertSymbol(alert) {
  if (alert.sign && (isOfOneItem(alert) || !figureNamed(alert.figure).signed)) return signMark(alert.sign);
  const way = !alert.company ? "source" : !figureNamed(alert.figure)?.signed ? "loud" : alert.value < alert.threshold ? "down" : "up";
  return h(`span.symbol.${way}`, { "aria-hidden": "true" }, { up: "▲", down: "▼", source: "!", loud: "◆" }[way]);
}

/** Such as "Buzz 6.1×, above 6.0×". */
function breach(alert) {
  const figure = figureNamed(alert.figure);
  if (!figure) return alert.reason;
  const [value, threshold] = [alert.value, alert.threshold].map((number) => figureText(figure, number));
  return `${figure.title} ${value}, ${alert.value < alert.threshold ? "below" : "above"} ${threshold}`;
}

/** With `brief`, the figure that fired stands in for the whole reason, and only the first topics are given. */
export function alertItem(alert, { brief = false, current = false } = {}) {
  const [headline, ofItem] = [storyLine(alert.leading_story), isOfOneItem(alert)];
  const topics = ofItem ? [] : alert.topics.filter((topic) => topic !== alert.event).slice(0, brief ? BRIEF_TAGS - Boolean(alert.event) : undefined);
  const reason = ofItem ? !headline && alert.reason : brief ? breach(alert) : alert.reason;
  const story = { url: alert.url, ...alert.leading_story };
  const link = sourceLink(story, isOutlet(story) ? story.author : null);
  const title = [h("b.ticker", alert.company ?? "Source"), h("span.rule-name", spaced(alert.rule))];
  const what = h(
    ".what",
    h(".line", alert.company ? h("a.cover", { href: alertAddress(alert), "aria-current": current && "true" }, title) : title, when(alert.at, now(), brief)),
    headline,
    reason && h("span.reason", reason),
    h(".tags", alert.name && h("span.name", alert.name), impactMeter(alert.impact), eventTag(alert.event), topics.map((topic) => tag(topic)), link),
  );
  return h(".alert", alertSymbol(alert), what);
}
