"""The brief: the watchlist's news since the last close, the weightiest first."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from tickerstorm.choices import Choices
from tickerstorm.companies.calendars import closes_ms
from tickerstorm.delivery.message import MAX_LINK_CHARS, Item, Message, heading, quoted
from tickerstorm.delivery.sharing import cut, safe_link
from tickerstorm.errors import TickerstormError
from tickerstorm.queries.news import NewsQuery, NewsStory, first_stories
from tickerstorm.records import MIN_NEWS_IMPACT, OUTLETS, Mode
from tickerstorm.signals.ranking import reader_now
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, from_ms, to_ms

PER_COMPANY, FOR_THE_MARKET = 5, 20
"""The most stories of each watched company, and of all companies where there is no watchlist."""

MAX_CHATTER = 300
"""How many of people's stories are passed over in search of a company's news."""

_MARKET_EXCHANGE = "XNYS"
_MAX_CLOSED = timedelta(days=14)


class Quiet(Struct, frozen=True):
    company: str
    name: str


class Brief(Struct, frozen=True):
    mode: Mode
    since: dict[str, datetime]
    """By the code of each company's exchange."""
    stories: list[NewsStory]
    no_news: list[Quiet]

    @property
    def period(self) -> str:
        first, *others = set(self.since.values())
        return "since each exchange's last close" if others else f"since {first:%a %d %b %Y, %H:%M} UTC"


def make_brief(
    store: Store,
    choices: Choices,
    companies: Sequence[str],
    since_ms: int | None = None,
    closed_before: datetime | None = None,
    limit: int | None = None,
) -> Brief:
    """Without `since_ms`, each company's news counts from its own exchange's last close."""
    header, registry = store.header(), choices.registry
    now = closed_before or reader_now(header)
    query = NewsQuery(sort="impact", mutes=choices.mutes, limit=limit or (PER_COMPANY if companies else FOR_THE_MARKET))
    stories, quiet, since = [], [], {}
    scopes: list[tuple[str, ...]] = [(id,) for id in companies]
    for ids in scopes or [()]:
        exchange = registry[ids[0]].exchange if ids else _MARKET_EXCHANGE
        start_ms = last_close_ms(exchange, now) if since_ms is None else since_ms
        since[exchange] = from_ms(start_ms)
        stories += (found := _weightiest_news(store, replace(query, companies=ids, since_ms=start_ms)))
        quiet += [Quiet(id, registry.name(id)) for id in ids if not found]
    stories.sort(key=lambda story: (story.impact or 0, story.weight, story.first_at), reverse=True)
    return Brief(header.mode if header else "live", since, stories, quiet)


def last_close_ms(exchange: str, now: datetime) -> int:
    """A day back, for what has no known closes, such as a coin."""
    now_ms = to_ms(now)
    try:
        closes = closes_ms(exchange, (now - _MAX_CLOSED).date(), (now + timedelta(days=1)).date()).values()
    except TickerstormError:
        return now_ms - DAY_MS
    return max((close for close in closes if close < now_ms), default=now_ms - DAY_MS)


def brief_message(brief: Brief) -> Message:
    count = len(brief.stories)
    title = f"Brief: {count or 'no'} {'story' if count == 1 else 'stories'} {brief.period}"
    items = [
        Item(
            story.company,
            (heading(story.company, story.name, story.sign, story.event), quoted(story)),
            safe_link(story.url, MAX_LINK_CHARS),
        )
        for story in brief.stories
    ]
    quiet = (
        f"No news: {', '.join(one.company for one in brief.no_news)}" if brief.no_news else "" if items else "No news."
    )
    return Message(f"Made-up demo. {title}" if brief.mode == "demo" else title, items, cut(quiet, 2000))


def _weightiest_news(store: Store, query: NewsQuery) -> list[NewsStory]:
    """An outlet's story is news, and people's only by its impact. Their chatter can rank above an outlet's opinion."""
    for most in (query.limit, query.limit + MAX_CHATTER):
        found = first_stories(store, query, most)
        kept = [one for one in found if one.outlets or one.network in OUTLETS or _is_news(one.impact)]
        if len(kept) >= query.limit or len(found) < most:
            break
    return kept[: query.limit]


def _is_news(impact: float | None) -> bool:
    """A post from before format 3 has no impact."""
    return impact is None or impact >= MIN_NEWS_IMPACT
