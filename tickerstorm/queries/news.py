"""The stories of all companies, a page at a time."""

from typing import Literal, Protocol

from msgspec import Struct
from msgspec.structs import asdict

from tickerstorm.errors import TickerstormError
from tickerstorm.queries.stories import Story, weightiest
from tickerstorm.records import Label, Network
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, LAST_DAY

Sort = Literal["newest", "impact"]


class Mutes(Protocol):
    def covers(self, network: Network, author: str | None, url: str | None, text: str | None) -> bool: ...


class NewsQuery(Struct, frozen=True, kw_only=True):
    companies: tuple[str, ...] = ()
    """Ids. With none, every company."""
    since_ms: int = 0
    until_ms: int = LAST_DAY * DAY_MS
    events: tuple[str, ...] = ()
    sign: Label | None = None
    min_impact: float = 0.0
    source: Network | None = None
    search: str | None = None
    sort: Sort = "newest"
    limit: int = 50
    cursor: str | None = None
    mutes: Mutes | None = None


class NewsStory(Story, frozen=True, kw_only=True):
    company: str
    name: str


class NewsPage(Struct, frozen=True):
    stories: list[NewsStory]
    next: str | None
    """The cursor of the following page. A page can be short, or empty, and still have one."""


def news(store: Store, query: NewsQuery) -> NewsPage:
    if query.cursor and not query.cursor.isdecimal():
        raise TickerstormError("That is not a place in this list: start again from its first page.")
    found = [
        NewsStory(**asdict(story), company=update.company, name=update.name)
        for update in store.latest()
        if not query.companies or update.company in query.companies
        for story in weightiest(store, update.company, query.since_ms, query.until_ms, 100_000)
        if (not query.events or story.event in query.events)
        and query.sign in (None, story.sign)
        and query.source in (None, story.network)
        and (story.impact or 0) >= query.min_impact
        and all(word in (story.text or "").casefold() for word in (query.search or "").casefold().split())
        and not (query.mutes and query.mutes.covers(story.network, story.author, story.url, story.text))
    ]
    found.sort(key=lambda one: ((one.impact or 0) * (query.sort == "impact"), one.first_at, one.id), reverse=True)
    start = int(query.cursor or 0)
    end = start + query.limit
    return NewsPage(found[start:end], str(end) if end < len(found) else None)
