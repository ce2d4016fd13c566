// Scores any text as it is typed.

import { latestOnly, request } from "./api.js";
import { empty, fill, h, panel, tag } from "./dom.js";
import { market } from "./feed.js";
import { companyPath, direction, signed, signedText, spaced } from "./format.js";
import { sum, tinted } from "./post.js";

const EXAMPLES = {
  "Earnings": "$AAPL beats estimates on strong iPhone sales",
  "Two companies": "Nvidia soars while Intel plunges after weak guidance",
  "Français": "Umicore relève ses prévisions après un excellent trimestre",
  "Nederlands": "Proximus stelt teleur, het aandeel keldert",
};

function mentionItem(text, mention) {
  const words = mention.words.filter(({ value }) => Math.abs(value) >= 0.005).sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
  return h(
    "li.post",
    h(`span.pill.${direction(mention.score)}`, signedText(mention.score)),
    h(
      ".what",
      h(
        ".line",
        h("a.ticker", { href: companyPath(mention.company) }, mention.company),
        h("span", `${mention.label}, found by ${mention.via}`),
        mention.event && tag(spaced(mention.event), "event"),
      ),
      tinted(text, mention.words),
      sum(mention),
      h(".tags", words.slice(0, 12).map(({ word, value }) => h("span.tag", h("bdi", word), " ", signed(value)))),
    ),
  );
}

function result(text, scored) {
  const why = {
    "no-company": "It names no listed company, so it would not reach the board. Try a cashtag such as $AAPL.",
    language: `Its language is not among those kept (${market.setup.languages.join(", ")}), so it would not reach the board.`,
  };
  return [
    h("p.overall", `Language ${scored.lang}. Overall ${scored.label} (`, signed(scored.sentiment), ")."),
    scored.dropped
      ? empty(`Dropped: ${spaced(scored.dropped)}`, why[scored.dropped] ?? "")
      : h("ol", scored.mentions.map((mention) => mentionItem(text, mention))),
  ];
}

export function tryView() {
  const text = h("textarea", { rows: 4, id: "text", placeholder: "$AAPL beats estimates on strong iPhone sales", dir: "auto" });
  const [followers, retweets] = [0, 1].map(() => h("input", { type: "number", min: 0, placeholder: "unknown" }));
  const out = h("div", { "aria-live": "polite" });

  async function ask() {
    const post = { text: text.value, followers: followers.value || null, retweets: retweets.value || null };
    if (!post.text.trim()) return empty("Nothing to score yet", "Type or paste a post in English, French or Dutch. It is not stored.");
    if (!out.querySelector(".overall")) fill(out, empty("Scoring…"));
    const headers = { "Content-Type": "application/json" };
    return result(post.text, await (await request("/api/score", { method: "POST", headers, body: JSON.stringify(post) })).json());
  }
  const score = latestOnly(ask, (shown) => fill(out, shown), (error) => fill(out, empty("It could not be scored", error.message)));

  let timer;
  const example = ([label, post]) => h("button", { type: "button", onclick: () => ((text.value = post), score()) }, label);
  const form = h(
    "form.try",
    { oninput: () => (clearTimeout(timer), (timer = setTimeout(score, 250))), onsubmit: (event) => event.preventDefault() },
    h("label", { for: "text" }, "Text"),
    text,
    h(".fields", h("label", "Followers", followers), h("label", "Retweets", retweets)),
    h(".tags", h("span.muted", "Made-up examples"), Object.entries(EXAMPLES).map(example)),
  );
  score();
  const element = h(".column.stack", h("h1.unseen", "Try a text"), panel("Try a text", form), panel("Result", out));
  return { title: "Try a text", element, refresh() {} };
}
