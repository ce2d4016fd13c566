"""The JSON that a webhook is sent: one body that Slack, Discord and a program can all read."""

import html
import re
from typing import Any

import msgspec

from tickerstorm.delivery.message import Message
from tickerstorm.delivery.sharing import cut, safe_link, shareable
from tickerstorm.queries.stories import Story
from tickerstorm.records import Alert
from tickerstorm.terminal import printable

MAX_LINK_CHARS = 300
MAX_CONTENT_BYTES = 2000

_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]#@]")


def alert_body(alert: Alert, story: Story | None) -> dict[str, object]:
    words, link, shared = alert.reason, "", None
    if alert.event and alert.figure != "impact":
        words += f" Event: {alert.event}."
    if alert.topics:
        words += f" Topics: {', '.join(alert.topics)}."
    words = cut(words)
    if story:
        story = shareable(story)
        text = story.text and cut(story.text.strip().partition("\n")[0])
        words += f" Leading story, {story.posts:,} {'post' if story.posts == 1 else 'posts'}"
        words += f": “{text}”" if text else f" on {story.network[:20]}."
        link = f" {safe_link(story.url, MAX_LINK_CHARS)}".rstrip()
        shared = {name: getattr(story, name) for name in ("post_id", "network", "url", "posts", "authors")}
        shared |= {"text": text, "author": story.author if text else None}
    return _body(words + link, _for_discord(words) + link, alert, shared)


def message_body(message: Message, alert: Alert) -> dict[str, object]:
    """For a test or a brief. `alert` stands in for it, so that a program finds every field that it knows."""
    room = MAX_CONTENT_BYTES - len(_for_discord(message.title).encode()) - 1
    text, content = (f"{words(message.title)}\n{message.body(room, words)}" for words in (str, _for_discord))
    return _body(text, content, alert, None)


def _body(text: str, content: str, alert: Alert, story: dict[str, object] | None) -> dict[str, object]:
    return {
        # Slack reads <...> as a link or a mention.
        "text": html.escape(text, quote=False),
        "mrkdwn": False,
        "content": content,
        "allowed_mentions": {"parse": []},
        "alert": _printable(msgspec.to_builtins(alert)),
        "story": _printable(story),
    }


def _for_discord(words: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", words)


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _printable(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(each) for each in value]
    return printable(value) if isinstance(value, str) else value
