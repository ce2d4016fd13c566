"""What is kept of a parsed feed or page: plain text of a bounded length."""

from msgspec import Struct

MAX_ENTRIES = 5000
"""In one feed. Past this, the oldest are ignored."""


class FeedEntry(Struct, frozen=True):
    id: str
    title: str
    summary: str
    """With a line for each paragraph."""
    link: str
    at: float | None
    """Seconds since 1970."""
    categories: list[tuple[str, str]]
    """Each one's scheme and term. An element such as `sa:symbol` is a category of the scheme `symbol`."""
    outlet: str
    """The publisher that an aggregator credits."""
    lang: str
    extras: dict[str, str]
    """The elements of the feed's own namespaces, in lower case and without their prefix."""


class ParsedFeed(Struct, frozen=True, tag=True):
    title: str = ""
    entries: list[FeedEntry] = []
    ttl_s: float = 0.0
    """For how long the feed says that it may be cached."""
    unread_date: str = ""
    """One of the dates that could not be read."""


class Page(Struct, frozen=True, tag=True):
    paragraphs: list[str] = []
    rows: list[tuple[list[str], str]] = []
    """The cells and the first link of each row of a table that has a link."""


class Unreadable(Struct, frozen=True, tag=True):
    fault: str
    """Why nothing could be read, as a clause."""
