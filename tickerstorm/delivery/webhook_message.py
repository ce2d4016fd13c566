"""The JSON that a webhook is sent: one body that Slack, Discord and a program can all read."""

import html
import re
from typing import Any
from urllib.parse import quote

import msgspec

from tickerstorm.queries.posts import texts
from tickerstorm.queries.stories import story_of
from tickerstorm.records import Alert, Network
from tickerstorm.store import Store
from tickerstorm.terminal import printable

MAX_CHARS = 400
"""For the alert's own words, and for the story's. Discord refuses over 2,000, where one of ours may count as two."""
MAX_LINK_CHARS = 300

IDS_ONLY = ("x",)
"""The sources whose terms let nothing but a post's id go to a third party."""

_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]#@]")


class SharedStory(msgspec.Struct, frozen=True):
    """What may be passed on of the story that led to an alert. The text is the first line of its first post."""

    post_id: str
    network: Network
    url: str | None
    text: str | None
    author: str | None
    posts: int
    authors: int


def shareable_story(store: Store, alert: Alert) -> SharedStory | None:
    story = story_of(store, alert)
    if story is None:
        return None
    text = author = None
    # The story's own text may be that of a later post, from another source and under other terms.
    if story.network not in IDS_ONLY and (first := texts(store, [story.post_id]).get(story.post_id)):
        text, author = _cut(first.text.strip().partition("\n")[0]), story.author
    return SharedStory(story.post_id, story.network, story.url, text, author, story.posts, story.authors)


def message(alert: Alert, story: SharedStory | None) -> dict[str, object]:
    words = alert.reason
    if alert.event:
        words += f" Event: {alert.event}."
    if alert.topics:
        words += f" Topics: {', '.join(alert.topics)}."
    words, link = _cut(words), ""
    if story:
        words += f" Leading story, {story.posts:,} {'post' if story.posts == 1 else 'posts'}"
        words += f": “{story.text}”" if story.text else f" on {story.network[:20]}."
        link = quote(story.url or "", safe="%/:?=&#+,;~")
        link = f" {link}" if 0 < len(link) <= MAX_LINK_CHARS else ""
    return {
        # Slack reads <...> as a link or a mention.
        "text": html.escape(words + link, quote=False),
        "mrkdwn": False,
        "content": _MARKDOWN.sub(r"\\\g<0>", words) + link,
        "allowed_mentions": {"parse": []},
        "alert": _printable(msgspec.to_builtins(alert)),
        "story": _printable(msgspec.to_builtins(story)),
    }


def _cut(text: str) -> str:
    return printable(text if len(text) <= MAX_CHARS else f"{text[:MAX_CHARS]}…")


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _printable(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(each) for each in value]
    return printable(value) if isinstance(value, str) else value
