// A post, and the sum that made its score.

import { companyAddress } from "../lib/address.js";
import { when } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { KINDS, sourceName } from "../lib/names.js";
import { pill, signed } from "../lib/numbers.js";
import { button, tag } from "../lib/widgets.js";
import { market, now } from "../market/state.js";
import { eventTag, impactMeter } from "./marks.js";
import { tinted } from "./words.js";

const WEIGHT = "Its part in the evidence. An outlet's item weighs by its impact, and a repeat or a flood weighs less";

export const GONE = "The text has expired, or its author deleted it.";

export const isOutlet = ({ network }) => market.setup.outlets.includes(network);

export const uncountedTag = () => tag("does not count", "", "Filler, a passing mention, a notice or a kind of post that takes no part in the score");

export function sum(mention) {
  const parts = Object.entries(market.setup.weights).map(([part, weight], i) =>
    h("span", i > 0 && "+ ", `${weight} × ${part} `, signed(mention[part])),
  );
  return h("p.sum", h("span", "score ", signed(mention.score), " ="), parts);
}

/** The link to a post or a story where it was published. A feed chooses its own addresses, so only the web's count. */
export function sourceLink({ url, network }, label = null) {
  if (!/^https?:\/\//i.test(url ?? "") || !URL.canParse(url)) return null;
  const site = ["x", "bluesky"].includes(network) ? sourceName(network) : new URL(url).hostname.replace(/^www\./, "");
  return h("a.outward", { href: url, target: "_blank", rel: "noopener noreferrer", title: `Open on ${site}` }, h("bdi", label ?? site));
}

/** `company` is that of the page. `onStory` opens the other posts of its story, if there is a point in that. */
export function postItem(post, company, onStory) {
  const author = post.author ? (post.network === "x" && !/^\d+$/.test(post.author) ? `@${post.author}` : post.author) : "Unknown author";
  return [
    h(
      ".line",
      pill(post.score),
      post.company !== company && h("a.ticker", { href: companyAddress(post.company) }, post.company),
      h("bdi.author", author),
      post.network === "demo" && tag("made up", "demo"),
      tag(post.kind, "", KINDS[post.kind]),
      post.original_id && tag("retweet"),
      eventTag(post.event),
      impactMeter(post.impact),
      !post.counts ? uncountedTag() : Math.abs(post.weight - 1) > 0.005 && tag(`weight ${post.weight.toFixed(2)}`, "", WEIGHT),
      when(post.created_at, now()),
    ),
    post.text === null ? h("p.text.gone", GONE) : tinted(post.text, post.words),
    h(".line", sum(post), h("span.links", onStory && post.story && post.company === company && button("Its story", () => onStory(post.story), { class: "link" }), sourceLink(post))),
  ];
}
