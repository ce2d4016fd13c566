// How a text was scored: as a whole, and for each company that it names.

import { companyAddress } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { KINDS, spaced } from "../lib/names.js";
import { pill } from "../lib/numbers.js";
import { tag } from "../lib/widgets.js";
import { market } from "../market/state.js";
import { eventTag, impactMeter } from "../parts/marks.js";
import { sum, uncountedTag } from "../parts/post.js";
import { tinted, wordValues } from "../parts/words.js";

function mentionItem(text, mention) {
  const ticker = h("a.ticker", { href: companyAddress(mention.company) }, mention.company);
  const worth = [eventTag(mention.event) || tag("no event"), impactMeter(mention.impact), mention.counts ? tag("counts", "live") : uncountedTag()];
  const line = h(".line", pill(mention.score, "Its score"), ticker, h("span", `${mention.label}, found by ${mention.via}`), worth);
  return h("li.post", line, tinted(text, mention.words), sum(mention), wordValues(text, mention.words));
}

function wholeItem(text, scored) {
  const why = {
    "no-company": "It names no listed company, so it would not reach the board. Try a cashtag such as $AAPL.",
    language: `Its language is not among those kept (${market.setup.languages.join(", ")}), so it would not reach the board.`,
  };
  const line = h(".line", pill(scored.sentiment, "Its sentiment, from −1 to 1"), h("b", "The whole text"), h("span", `${scored.label}, language ${scored.lang}`));
  return h(
    "li.post.overall",
    line,
    h("p.muted", tag(scored.kind), ` ${KINDS[scored.kind]}.`),
    !scored.mentions.length && [tinted(text, scored.words), wordValues(text, scored.words)],
    scored.dropped && h("p.muted", why[scored.dropped] ?? `It would be dropped: ${spaced(scored.dropped)}.`),
  );
}

export const resultOf = (text, scored) => h("ol.posts", wholeItem(text, scored), scored.mentions.map((mention) => mentionItem(text, mention)));
