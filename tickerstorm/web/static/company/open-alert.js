// The alert that the address names: what fired, under which rule, and the story that led.

import { alertSymbol, isOfOneItem } from "../alerts/item.js";
import { ruleText } from "../rules/wording.js";
import { change, param } from "../lib/address.js";
import { get } from "../lib/api.js";
import { stamp } from "../lib/clock.js";
import { h, redraw } from "../lib/dom.js";
import { spaced } from "../lib/names.js";
import { button, tag } from "../lib/widgets.js";
import { market } from "../market/state.js";
import { loader } from "../parts/loader.js";
import { OF_ONE_PERIOD } from "../parts/period.js";
import { storyBlock } from "../parts/story.js";
import { openPosts } from "./posts.js";

function card({ alert, rule }) {
  const opener = (text, kind, filter) => button(tag(text, kind), () => openPosts(filter), { class: "bare", title: "Show its posts" });
  const story = alert.leading_story;
  return [
    h(
      ".cause",
      h("h2", alertSymbol(alert), h("span", spaced(alert.rule)), h("time", { datetime: alert.at }, stamp(alert.at))),
      h("p", alert.reason),
      h("p.muted", h("a", { href: "/alerts" }, "Rule"), ": ", rule ? ruleText(rule) : "It has been removed."),
      h(
        ".tags",
        alert.event && opener(spaced(alert.event), "event", { event: alert.event }),
        alert.topics.filter((term) => term !== alert.event).map((term) => opener(term, "", { term })),
      ),
    ),
    h(".lead", h("h3", isOfOneItem(alert) ? "The story" : "Leading story"), story ? storyBlock(story, (id) => openPosts({ story: id })) : h("p.muted", "The store keeps no story for this alert.")),
  ];
}

export function openAlert(company, onChange) {
  const found = loader(async (id) => {
    if (!id) return { alert: null };
    const [alert = null] = await get("alerts", { company, id, stories: true });
    return { alert, rule: market.choices.rules.find(({ rule }) => rule.name === alert?.rule)?.rule };
  }, onChange);
  const body = h(".body");
  const close = button("×", () => change(OF_ONE_PERIOD), { class: "icon", "aria-label": "Close the alert" });
  const element = h("section.panel.open-alert", { "aria-label": "The alert", hidden: "" }, body, close);

  function refresh() {
    found.refresh(param("alert"));
    const { value, error } = found;
    const absent = error ? `The alert could not be loaded. ${error.message}` : value ? "This store has no such alert." : "Loading the alert…";
    element.hidden = !param("alert");
    redraw(body, value?.alert ? value : absent, () => (value?.alert ? card(value) : h("p.none", absent)));
  }

  return {
    element,
    refresh,
    alert: () => found.value?.alert ?? null,
    awaited: () => Boolean(param("alert")) && !found.value && !found.error,
  };
}
