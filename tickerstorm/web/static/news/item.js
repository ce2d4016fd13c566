// A story in the list of news.

import { companyAddress } from "../lib/address.js";
import { span, stamp } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { tag } from "../lib/widgets.js";
import { market, now } from "../market/state.js";
import { eventTag, gradeOf, impactMeter, signMark, wayOf } from "../parts/marks.js";
import { headlineOf, storyAddress, storyText, tellers } from "../parts/story.js";
import { muteButton } from "./mute.js";

const MIN_CROWD = 5;

/** A headline that names several companies is a story of each. It is listed once, for the one to which it matters most. */
export function oncePerHeadline(stories) {
  const groups = new Map(stories.map((story) => [story.text ?? story, []]));
  for (const story of stories) groups.get(story.text ?? story).push(story);
  return [...groups.values()].flatMap((group) => {
    const [first, ...others] = group.toSorted((a, b) => b.impact - a.impact);
    return new Set(group.map((story) => story.company)).size < group.length ? group : { ...first, others };
  });
}

const companyChip = ({ company, name, sign }) =>
  h(`a.company-chip.${wayOf(sign)}`, { href: companyAddress(company), title: name }, signMark(sign), h("span.ticker", company));

export function newsItem(story, isNew) {
  // Trust comes from the source: a person's claim does not stand out, however grave its words.
  const grade = story.outlets.length || story.authors >= MIN_CROWD ? gradeOf(story.impact) : "minor";
  const summary = grade === "decisive" && story.text && headlineOf(story).summary;
  return h(
    `article.news-item.${grade}.${wayOf(story.sign)}-news`,
    companyChip(story),
    h("span.age", isNew && tag("new", "new"), h("time", { datetime: story.first_at, title: stamp(story.first_at) })),
    h("a.headline", { href: storyAddress(story) }, storyText(story)),
    summary && h("p.summary-line", { dir: "auto" }, summary),
    h(
      ".facts",
      h("span.name", story.name),
      impactMeter(story.impact),
      eventTag(story.event),
      story.network === "demo" && market.status.mode !== "demo" && tag("made up", "demo"),
      story.others?.map(companyChip),
      tellers(story),
      muteButton(story),
    ),
  );
}

/** Ages move on while their stories stay as they are. */
export function showAges(list) {
  for (const time of list.querySelectorAll(".age time")) {
    const age = now() - Date.parse(time.dateTime);
    const text = age < 60_000 ? "now" : span(age);
    if (time.textContent !== text) time.textContent = text;
  }
}
