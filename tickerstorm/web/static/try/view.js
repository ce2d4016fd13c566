// Scores any text as it is typed. The text is kept after the # of the address, which no request carries.

import { send } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { button, dropdown, empty, panel } from "../lib/widgets.js";
import { loader } from "../parts/loader.js";
import { resultOf } from "./result.js";

const NETWORKS = { "": "A person's post", news: "An outlet's headline" };
const EXAMPLES = {
  "A takeover": ["Pfizer to buy Moderna for $40 billion, a 35% premium", "news"],
  "Filler": ["Oak Advisors LLC Sells 3,100 Shares of Abbott Laboratories", "news"],
  "Two companies": ["$NVDA soars while $INTC plunges after weak guidance", ""],
  "A customer": ["My Netflix keeps freezing and their support is useless", ""],
  "Français": ["Umicore relève ses prévisions après un excellent trimestre", "news"],
  "Nederlands": ["Proximus stelt teleur, het aandeel keldert", "news"],
};
const PAUSE_MS = 250;

async function score({ text, network, followers, retweets }) {
  if (!text?.trim()) return null;
  // A plain post's text is scored exactly as given, so the offsets of its words hold.
  return { text, scored: await send("POST", "score", { text, followers: followers || null, retweets: retweets || null, network: network || "plain" }) };
}

export function tryView() {
  const number = () => h("input", { type: "number", min: 0, placeholder: "unknown" });
  const text = h("textarea", { rows: 4, id: "text", placeholder: "$AAPL beats estimates on strong iPhone sales", dir: "auto" });
  const network = dropdown("Read as", () => {});
  network.set("", NETWORKS);
  const fields = { text, network, followers: number(), retweets: number() };
  const [out, answer] = [h("div", { "aria-live": "polite" }), loader(score, refresh)];
  let [timer, fragment] = [null, null];

  function keep() {
    clearTimeout(timer);
    if (!text.isConnected) return;
    const given = new URLSearchParams(Object.entries(fields).map(([name, field]) => [name, field.value]).filter(([, value]) => value));
    history.replaceState(history.state, "", given.size ? `#${given}` : location.pathname);
    fragment = location.hash;
    refresh();
  }

  function refresh() {
    const post = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    if (fragment !== (fragment = location.hash)) for (const [name, field] of Object.entries(fields)) field.value = post[name] ?? "";
    answer.refresh(post);
    const { value, error } = answer;
    if (error) redraw(out, error.message, () => empty("It could not be scored", error.message));
    else if (value) redraw(out, value, () => resultOf(value.text, value.scored));
    else if (value === null) redraw(out, null, () => empty("Nothing to score yet", "Type or paste a post. It is not stored."));
    else if (post.text && !out.querySelector(".overall")) redraw(out, "busy", () => empty("Scoring…"));
  }

  const example = ([label, post]) => button(label, () => (([text.value, network.value] = post), keep()));
  const form = h(
    "form.try",
    { oninput: () => (clearTimeout(timer), (timer = setTimeout(keep, PAUSE_MS))), onchange: keep, onsubmit: (event) => event.preventDefault() },
    h("label", { for: "text" }, "Text"),
    text,
    h(".fields", h("label", "Read as", network), h("label", "Followers", fields.followers), h("label", "Retweets", fields.retweets)),
    h(".tags", h("span.muted", "Made-up examples"), Object.entries(EXAMPLES).map(example)),
  );
  const element = h(".column.stack", h("h1.unseen", "Try a text"), panel("Try a text", form), panel("Result", out));
  return { title: "Try a text", element, refresh };
}
