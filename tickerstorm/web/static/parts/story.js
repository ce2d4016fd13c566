// A story: one happening, told by its most telling headline.

import { companyAddress } from "../lib/address.js";
import { DAY, HOUR, MINUTE, iso, when } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/numbers.js";
import { now } from "../market/state.js";
import { eventTag, impactMeter, signMark } from "./marks.js";
import { GONE, isOutlet, sourceLink } from "./post.js";

// A link's own address tells a reader nothing, and takes the room of words that would.
const withoutLinks = (text) => text.replaceAll(/\s*https?:\/\/\S*/g, "").trim() || text;

/** An outlet's text is its headline, and then its summary on a line of its own. A person's is all headline. */
export function headlineOf(story) {
  const [headline, ...summary] = isOutlet(story) ? story.text.split("\n") : [story.text];
  return { headline: withoutLinks(headline), summary: summary.join(" ") };
}

/** A story's headline, for beside a company or an alert. */
export const storyLine = (story) => story?.text && h("span.story-line", { dir: "auto", title: story.text }, headlineOf(story).headline);

export const storyText = (story) => (story.text ? h("span", { dir: "auto" }, headlineOf(story).headline) : h("span.gone", GONE));

/** Its company's page, at its time and with its posts. */
export function storyAddress(story) {
  const minute = (time) => Math.floor(Date.parse(time) / MINUTE) * MINUTE;
  const until = minute(story.last_at) + DAY;
  return companyAddress(story.company, { since: iso(minute(story.first_at) - 18 * HOUR), until: until < now() && iso(until), story: story.id });
}

/** Who told it, with the link: outlets by name, that of the headline first, and people by number. */
export function tellers(story) {
  const { author, posts, authors } = story;
  const own = isOutlet(story) ? author : null;
  const others = story.outlets.filter((outlet) => outlet !== own);
  const more = others.length > 1 ? `${others[0]} +${others.length - 1}` : others[0];
  return [
    sourceLink(story, own) ?? (own && h("bdi.outlets", own)),
    more && h("bdi.outlets", { title: others.join(", ") }, more),
    posts > story.outlets.length && h("span", own ? counted(posts, "post") : posts > 1 ? `${counted(posts, "post")}, ${counted(authors, "author")}` : "one person's post"),
  ];
}

/** A story with its figures. A press on its text calls `onOpen` with its id. */
export function storyBlock(story, onOpen, isOpen = false) {
  return h(
    ".story",
    h("button.opener", { type: "button", title: "Show its posts", "aria-pressed": String(isOpen), onclick: () => onOpen(story.id) }, storyText(story)),
    h(".line", signMark(story.sign), impactMeter(story.impact), eventTag(story.event), tellers(story), when(story.first_at, now())),
  );
}
