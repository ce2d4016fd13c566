"""What of a post may go to a third party, and in what shape."""

from typing import TypeVar
from urllib.parse import quote

from msgspec.structs import replace

from tickerstorm.queries.stories import Story
from tickerstorm.terminal import printable

S = TypeVar("S", bound=Story)

IDS_ONLY = ("x",)
"""The sources whose terms let nothing but a post's id go to a third party."""

MAX_CHARS = 400
"""For the alert's own words, and for the story's. Discord refuses over 2,000, where one of ours may count as two."""


def shareable(story: S) -> S:
    return replace(story, text=None, author=None) if story.network in IDS_ONLY else story


def cut(text: str, max_chars: int = MAX_CHARS) -> str:
    return printable(text if len(text) <= max_chars else f"{text[:max_chars]}…")


def safe_link(url: str | None, max_chars: int) -> str:
    """With none of the characters that would end a link in some markup. One that is too long is left out."""
    link = quote(printable(url or ""), safe="%/:?=&#+,;~")
    return link if len(link) <= max_chars else ""
