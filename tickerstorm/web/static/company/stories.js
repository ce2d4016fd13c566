// A company's stories, the weightiest first.

import { param } from "../lib/address.js";
import { companyRoute } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { pageByOffset } from "../lib/pages.js";
import { panel } from "../lib/widgets.js";
import { withRetention } from "../market/retention.js";
import { pagedList } from "../parts/list.js";
import { queryOf, resolve } from "../parts/period.js";
import { storyBlock } from "../parts/story.js";
import { openPosts } from "./posts.js";

const PAGE = 4;

export function storiesPanel(company) {
  const list = pagedList({
    name: "stories",
    load: (period) => withRetention(pageByOffset(companyRoute(company, "stories"), queryOf(period), PAGE), "posts", resolve(period), "stories"),
    frame: h("ol.stories"),
    draw: (story) => storyBlock(story, (id) => openPosts({ story: id }), story.id === param("story")),
    none: () => "No story in this period.",
  });
  return { element: panel("Stories", list.element), refresh: (period, version) => list.refresh(period, version, param("story")) };
}
