"""Tells which item an entry is, though feeds change an item's guid, link, headline or date, and share guids."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from tickerstorm.sources.feeds.entries import FeedEntry

_WORLDWIDE_ID = re.compile(r"://|^(tag|urn):|^[0-9a-f]{8}-[0-9a-f-]{27}$", re.IGNORECASE)
_TRACKING = re.compile(r"(?i)(utm_|at_|ns_|mc_)\w*=|(xtor|\.tsrc|ncid|cmpid|mod|ref|source|session\w*|guccounter)=")


def identified(entries: Sequence[FeedEntry], address: str) -> Iterator[tuple[FeedEntry, str, tuple[str, ...]]]:
    """Each item of a reply once, from the bottom up, with its id and the traits by which `SeenPosts` knows it again."""
    host = urlsplit(address).hostname or ""
    items: dict[tuple[str, ...], FeedEntry] = {}
    for entry in reversed(entries):
        items.setdefault((_plain(entry.link) or entry.id or str(entry.at), entry.title, entry.summary), entry)
    paths = Counter(_plain(entry.link).partition("?")[0] for entry in items.values())
    traits = [_traits(entry, address, host, paths) for entry in items.values()]
    holders = Counter(trait for own in traits for trait in own)
    ids: set[str] = set()
    for entry, own in zip(items.values(), traits, strict=True):
        name = entry.id or f"{entry.link} {entry.title or entry.summary}"
        # Stores hold ids of this form, so it must not change. No feed can claim the id of another host's item.
        item_id = _digest(12, f"{host if _WORLDWIDE_ID.search(name) else address} {name}")
        if item_id in ids:
            item_id = _digest(12, item_id, entry.link, entry.title, entry.summary, entry.at)
        ids.add(item_id)
        # What two items of one reply have in common tells neither apart.
        yield entry, item_id, (_digest(6, item_id, entry.title, entry.link), *(t for t in own if holders[t] == 1))


def _traits(entry: FeedEntry, address: str, host: str, paths: Counter[str]) -> list[str]:
    """Any two of guid, link, headline and date make an item the same. One alone may be careless or a coincidence."""
    link, title = _plain(entry.link), entry.title or entry.summary
    guid = _plain(entry.id) if "://" in entry.id else entry.id
    path = link.partition("?")[0]
    # Some sites tell their articles apart by the query alone.
    place = path if paths[path] == 1 else link
    scope = host if _WORLDWIDE_ID.search(entry.id or entry.link) else address
    pairs = {
        ("guid and link", scope, guid, link): guid or link,
        ("guid and headline", scope, guid, title): guid,
        ("link and headline", host, place, title): link,
        ("guid and date", address, guid, entry.at): guid and entry.at,
        ("link and date", address, link, entry.at): link and entry.at,
        ("text and date", address, title, entry.summary, entry.outlet, entry.at): entry.at,
    }
    return [_digest(6, *parts) for parts, is_known in pairs.items() if is_known]


def _plain(link: str) -> str:
    """A link without its scheme, fragment and trackers. Nothing, if it leads to a home page."""
    place, _, query = link.partition("#")[0].partition("?")
    place = place.split("://", 1)[-1].removeprefix("www.").rstrip("/")
    query = "&".join(part for part in query.split("&") if not _TRACKING.match(part))
    return f"{place}?{query}" if query else place if "/" in place else ""


def _digest(size: int, *parts: object) -> str:
    return hashlib.blake2b("\0".join(map(str, parts)).encode(), digest_size=size).hexdigest()
