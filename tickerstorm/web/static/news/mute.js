// The button beside a story that mutes whoever told it.

import { mute, unmute } from "../desk/mutes.js";
import { h } from "../lib/dom.js";
import { button, toast } from "../lib/widgets.js";
import { market } from "../market/state.js";
import { isOutlet } from "../parts/post.js";

export function muteButton(story) {
  if (!story.author || market.setup.read_only) return null;
  const one = { kind: isOutlet(story) ? "outlet" : "author", value: story.author };
  const fail = (error) => toast(error.message);
  const undo = () => unmute(one).then(() => toast(h("bdi", one.value), " is heard again."), fail);
  const done = () => toast(h("bdi", one.value), " is muted: its posts no longer count or alert. ", button("Undo", undo, { class: "link" }));
  return button("Mute", () => mute(one).then(done, fail), { class: "link mute", "aria-label": `Mute ${one.value}`, title: `Mute ${one.value}` });
}
