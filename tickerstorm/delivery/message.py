"""A message for a person, in plain text that fits the room which its service has."""

import html
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from tickerstorm.delivery.sharing import cut, safe_link, shareable
from tickerstorm.queries.alert_headlines import AlertWithHeadline
from tickerstorm.queries.stories import Story
from tickerstorm.records import OUTLETS, Label

MAX_LINK_CHARS = 700
MAX_NAME_CHARS = 60
MAX_NAMED = 8

LATE_AFTER = timedelta(minutes=10)
"""An alert that is sent later than this says when it was seen."""

_ARROWS: dict[Label | None, str] = {"positive": "▲ ", "negative": "▼ "}


class Item(NamedTuple):
    subject: str
    """What stands for it where there is no room for more."""
    lines: tuple[str, ...]
    link: str = ""


class Message(NamedTuple):
    title: str
    items: Sequence[Item]
    """The most important first."""
    footer: str = ""

    def body(self, max_bytes: int, inert: Callable[[str], str] = str) -> str:
        """To fit, the last items give up their links, and then their words. `inert` is applied to all but links."""
        blocks = [[inert(line) for line in item.lines] + [item.link] * bool(item.link) for item in self.items]
        footer = [inert(cut(self.footer, max_bytes // 4))] if self.footer else []
        sizes = [_size("\n".join(block)) + 2 for block in blocks]
        room = max_bytes - sum(map(_size, footer))
        for place in reversed(range(1, len(blocks))):
            if sum(sizes) > room and self.items[place].link:
                sizes[place] -= _size(blocks[place].pop()) + 1
        rest: list[str] = []
        while len(blocks) > 1 and sum(sizes[: len(blocks)]) + sum(map(_size, rest)) > room:
            blocks.pop()
            left_out = self.items[len(blocks) :]
            rest = [inert(f"And {len(left_out):,} more: {named([item.subject for item in left_out])}")]
        text = "\n\n".join([*map("\n".join, blocks), *rest, *footer])
        while _size(text) > max_bytes:
            text = f"{text[:-2]}…"
        return text


def alerts_message(alerts: Sequence[AlertWithHeadline]) -> Message:
    items = [_item(one) for one in sorted(alerts, key=lambda one: -(one.alert.impact or 0))]
    if len(items) == 1:
        return Message(items[0].lines[0], [items[0]._replace(lines=items[0].lines[1:])])
    return Message(f"{len(items):,} alerts: {named([item.subject for item in items])}", items)


def heading(company: str, name: str, sign: Label | None, event: str | None) -> str:
    who = company if name == company else f"{cut(name, MAX_NAME_CHARS)} ({company})"
    return cut(f"{_ARROWS.get(sign, '')}{who}: {', '.join(filter(None, [sign, event])) or 'alert'}")


def quoted(story: Story) -> str:
    """The headline and who said it, as far as they may be passed on."""
    story = shareable(story)
    if not story.headline:
        return cut(f"{story.posts:,} {'post' if story.posts == 1 else 'posts'} on {story.network}")
    by = story.author if story.network in (*OUTLETS, "plain") else story.network
    return f"{cut(story.headline)} ({cut(by, MAX_NAME_CHARS)})" if by else cut(story.headline)


def named(subjects: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(subjects))
    return ", ".join(distinct[:MAX_NAMED]) + ", …" * (len(distinct) > MAX_NAMED)


def _item(one: AlertWithHeadline) -> Item:
    alert, story = one.alert, one.story
    if alert.company:
        lines = [heading(alert.company, alert.name or alert.company, alert.sign, alert.event)]
    else:
        lines = [cut(f"tickerstorm: {alert.rule}")]
    if alert.figure != "impact" or not story:
        lines.append(cut(alert.reason))
    if story:
        lines.append(quoted(story))
    if alert.seen_at and datetime.now(UTC) - alert.seen_at > LATE_AFTER:
        lines.append(f"Seen on {alert.seen_at.astimezone():%a %d %b at %H:%M %Z}.")
    link = safe_link(story.url if story else alert.url, MAX_LINK_CHARS)
    return Item(cut(alert.company or alert.rule), tuple(lines), link)


def _size(text: str) -> int:
    """As the strictest service counts: in bytes, and after escaping."""
    return len(html.escape(text).encode())
