"""Makes posts of a feed's entries."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from tickerstorm.records import FORUMS, NEWS, Post
from tickerstorm.sources.feeds.entries import FeedEntry, ParsedFeed
from tickerstorm.sources.feeds.headlines import item_text
from tickerstorm.sources.feeds.links import web_link
from tickerstorm.sources.formats.networks import social_network
from tickerstorm.sources.news.addresses import Address
from tickerstorm.sources.news.identity import identified

MAX_COMPANIES = 30
MIN_FOOTER_REPEATS = 3
"""A last paragraph that this many summaries of one reply share is a footer, whatever its words."""

_ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")
_LISTING = re.compile(r"[A-Za-z][\w .-]{1,29}: ?[A-Z0-9][A-Z0-9. -]{0,11}")
_TICKER = re.compile(r"\$?[A-Z0-9][A-Z0-9.-]{0,11}")
_SYMBOL_SCHEME = re.compile(r"(?i)ticker|symbol")


class NewsItem(NamedTuple):
    post: Post
    traits: tuple[str, ...]
    at: float | None
    """The date as the feed gives it."""


def items_of(feed: ParsedFeed, address: Address, url: str, now: float) -> list[NewsItem]:
    """Oldest first."""
    host = urlsplit(address.written).hostname or ""
    secrets = address.secrets(url)
    endings = Counter(entry.summary.rpartition("\n")[2] for entry in feed.entries)
    items = []
    for entry, item_id, traits in identified(feed.entries, address.written):
        link = _without(secrets, web_link(entry.link, url) or "") or None
        names = (entry.outlet, address.outlet, _without(secrets, feed.title), host)
        body, _, ending = entry.summary.rpartition("\n")
        summary = body if body and endings[ending] >= MIN_FOOTER_REPEATS else entry.summary
        post = Post(
            id=item_id,
            text=item_text(entry.title, summary, (*names, urlsplit(link or "").hostname or "")),
            # Feeds often get their time zone wrong, and nothing is published later than it is first seen.
            created_at=datetime.fromtimestamp(min(entry.at or now, now), UTC),
            lang=entry.lang[:2].lower() or None,
            author=next(filter(None, names))[:100],
            network=FORUMS if social_network(link) else NEWS,
            companies=tuple(dict.fromkeys(_companies(entry)))[:MAX_COMPANIES],
            url=link,
        )
        items.append(NewsItem(post, traits, entry.at))
    return sorted(items, key=lambda item: item.post.created_at)


def _without(secrets: Iterable[str], text: str) -> str:
    """Nothing, if the text repeats a secret, as the links of a subscriber's feed may."""
    return "" if any(secret in text for secret in secrets) else text


def _companies(entry: FeedEntry) -> Iterator[str]:
    """A bare word among the categories is a subject, such as AI, unless its scheme says that it is a ticker."""
    tickers = []
    for scheme, term in entry.categories:
        if _SYMBOL_SCHEME.search(scheme):
            tickers += [part if ":" in part else part.upper() for part in term.split(",")]
        elif "stock" in scheme.lower():
            tickers += term.split(",")
        elif _ISIN.fullmatch(term) or _LISTING.fullmatch(term):
            tickers.append(term)
    for ticker in map(str.strip, tickers):
        if _LISTING.fullmatch(ticker):
            yield ticker.replace(": ", ":")
        elif _TICKER.fullmatch(ticker):
            yield ticker.removeprefix("$")
