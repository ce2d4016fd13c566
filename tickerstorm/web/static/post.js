// A post with its words tinted by their values, and the sum that made its score.

import { h, tag } from "./dom.js";
import { market, now } from "./feed.js";
import { direction, signed, signedText, spaced, when } from "./format.js";

const FAINTEST = 0.02;

export function tinted(text, words) {
  // Offsets count code points, where a JavaScript string counts an emoji twice.
  const letters = Array.from(text);
  const parts = [];
  let done = 0;
  for (const { word, at, value } of words.toSorted((a, b) => a.at - b.at)) {
    if (at < done || Math.abs(value) < FAINTEST) continue;
    const end = at + Array.from(word).length;
    const mark = h(`mark.${direction(value)}`, { title: signedText(value) }, letters.slice(at, end).join(""));
    mark.style.setProperty("--strength", `${Math.round(10 + 45 * Math.min(1, Math.abs(value) / 0.7))}%`);
    parts.push(letters.slice(done, at).join(""), mark);
    done = end;
  }
  return h("p.text", { dir: "auto" }, parts, letters.slice(done).join(""));
}

export function sum(mention) {
  const parts = Object.entries(market.setup.weights).map(([part, weight], i) =>
    h("span", i > 0 && "+ ", `${weight} × ${part} `, signed(mention[part])),
  );
  return h("p.sum", h("span", "score ", signed(mention.score), " ="), parts);
}

export function postItem(post) {
  const network = { x: "X", bluesky: "Bluesky" }[post.network];
  const author = post.author ? (post.network === "x" && !/^\d+$/.test(post.author) ? `@${post.author}` : post.author) : "Unknown author";
  return h(
    "li.post",
    h(`span.pill.${direction(post.score)}`, signedText(post.score)),
    h(
      ".what",
      h(
        ".line",
        h("bdi.author", author),
        post.network === "demo" && tag("made up", "demo"),
        post.original_id && tag("retweet"),
        post.event && tag(spaced(post.event), "event"),
        post.weight < 0.995 && tag(`weight ${post.weight.toPrecision(2)}`, "", "Discounted as a repeat, a flood or a promotion"),
        when(post.created_at, now()),
        post.url && h("a", { href: post.url, target: "_blank", rel: "noopener noreferrer" }, `Open on ${network}`),
      ),
      post.text === null ? h("p.text.gone", "The text has expired, or its author deleted it.") : tinted(post.text, post.words),
      sum(post),
    ),
  );
}
