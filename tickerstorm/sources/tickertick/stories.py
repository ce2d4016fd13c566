"""TickerTick's queries and replies."""

import html
import re
from collections.abc import Iterable
from datetime import UTC, datetime

import msgspec
from msgspec import Raw, Struct

from tickerstorm.companies import Company
from tickerstorm.companies.tickers import home_root
from tickerstorm.records import FORUMS, TICKERTICK, Post
from tickerstorm.sources.feeds.download import BrokenFeed
from tickerstorm.sources.feeds.headlines import item_text
from tickerstorm.sources.feeds.links import web_link
from tickerstorm.sources.formats.networks import social_network
from tickerstorm.terminal import printable

_US_TICKER = re.compile(r"[A-Z]{1,6}(\.[A-Z])?")
_MAX_CHARS = 2000
_MAX_TAGS = 30


class Story(Struct):
    id: str | int
    title: str
    time: float
    """Milliseconds since 1970."""
    url: str | None = None
    site: str | None = None
    description: str | None = None
    tags: list[str] | None = None
    tickers: list[str] | None = None

    @property
    def at(self) -> float:
        return self.time / 1000

    @property
    def symbols(self) -> list[str]:
        """The tags also hold marks such as `_best_`."""
        return [tag.upper() for tag in self.tags or self.tickers or () if _US_TICKER.fullmatch(tag.upper())]


class _Reply(Struct):
    stories: list[Raw]


def us_ticker(company: Company) -> str | None:
    """The service knows only US listings, so AB InBev is BUD."""
    tickers = (company.id, *company.cashtags)
    return next(
        (t for t in tickers if _US_TICKER.fullmatch(t) and not home_root(t) and "coin" not in company.tags), None
    )


def query(tickers: Iterable[str]) -> str:
    """Forums are left out, since a person's claim must not pass for news, and so are the bare titles of filings."""
    return f"(diff (or {' '.join(f'tt:{ticker.lower()}' for ticker in tickers)}) (or T:ugc T:sec))"


def stories_in(body: bytes) -> tuple[list[Story], list[str]]:
    """The stories, newest first, and the text of each that cannot be read. May raise `BrokenFeed`."""
    try:
        listed = msgspec.json.decode(body, type=_Reply).stories
    except (ValueError, RecursionError):
        raise BrokenFeed("its answer is not a list of stories") from None
    stories, unread = [], []
    for raw in listed:
        try:
            story = msgspec.json.decode(raw, type=Story, strict=False)
            if not 10**11 < story.time < 10**14:
                raise ValueError
            stories.append(story)
        except (ValueError, RecursionError):
            unread.append(bytes(raw).decode(errors="replace"))
    return stories, unread


def post_of(story: Story, now: float) -> Post:
    site = _line(story.site).removeprefix("www.")[:100]
    return Post(
        id=str(story.id),
        text=item_text(_line(story.title), _line(story.description), [site]),
        created_at=datetime.fromtimestamp(min(story.at, now), UTC),
        author=site or "TickerTick",
        network=FORUMS if social_network(site) else TICKERTICK,
        companies=tuple(dict.fromkeys(story.symbols))[:_MAX_TAGS],
        url=web_link(_line(story.url), ""),
    )


def _line(text: str | None) -> str:
    plain = html.unescape(re.sub(r"</?[a-z][^<>]{0,500}>", " ", (text or "")[:_MAX_CHARS]))
    return " ".join(printable(plain).split())
