"""Turns the bytes of an RSS or Atom feed into entries."""

import io
import re
from typing import Any

import feedparser
from feedparser.encodings import convert_to_utf8

from tickerstorm.parsing.values import DateOrder, evident_date_order, parse_time
from tickerstorm.sources.feeds.entries import MAX_ENTRIES, FeedEntry, ParsedFeed, Unreadable
from tickerstorm.sources.feeds.markup import from_utf8, paragraphs
from tickerstorm.terminal import printable

_MAX_MARKUP_CHARS = 20_000
_MAX_SUMMARY_CHARS = 4000
_MAX_FIELD_CHARS = 2000
_MAX_TAGS = 100

_OTHER_ENCODING = re.compile(rb"(?i)(?:charset|encoding)=[\"']?(?!utf-?8)\w|\0")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!#?\w{1,32};)", re.DOTALL)
_SYMBOL = re.compile(rb"(?i)<((?:\w{1,32}:)?(?:symbols?|tickers?|isin))>((?:<!\[CDATA\[)?[^<]{0,2000})</\1>")
_CATEGORY_TYPE = re.compile(rb"""(?i)<category\s+type=(?=["'](?:symbol|ticker)["']\s*>)""")
_LIST_OF_LINKS = re.compile(r"(?i)\s*<[ou]l>\s*<li>\s*<a ")


def parse(body: bytes, content_type: str) -> ParsedFeed | Unreadable:
    body = _as_utf8(body.lstrip(), content_type)
    if b"<!ENTITY" in body:
        return Unreadable("it declares XML entities, which can expand without limit")
    # feedparser would turn an unescaped P&G into "P&G;".
    body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
    # It keeps only the last of an element that it does not know, and nothing of a category's type.
    body = _CATEGORY_TYPE.sub(b"<category domain=", _SYMBOL.sub(rb'<category domain="symbol">\2</category>', body))
    # Given bare bytes, it would take a short body for the name of a file to open.
    parsed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    if not parsed.entries and not parsed.get("version"):
        return Unreadable("it is not RSS or Atom")
    if not parsed.entries and parsed.bozo:
        return Unreadable("its XML is damaged")
    listed = [dict(entry) for entry in parsed.entries]
    if parsed.bozo and not re.search(rb"</(?:\w+:)?(?:rss|feed|RDF)\s*>", body[-_MAX_MARKUP_CHARS:]):
        # The last entry of a feed that was cut off may be half a headline, and would then stand for the whole one.
        listed.pop()
        if not listed:
            return Unreadable("it is cut off")
    dates = [_field(entry.get("published") or entry.get("updated")) for entry in listed]
    order = evident_date_order(dates)
    entries = [_entry(entry, _time(date, order)) for entry, date in zip(listed, dates, strict=True)]
    unread = next((date[:60] for date, entry in zip(dates, entries, strict=True) if date and not entry.at), "")
    if len(entries) > MAX_ENTRIES:
        entries = sorted(entries, key=lambda entry: -(entry.at or 0))[:MAX_ENTRIES]
    ttl = _field(parsed.feed.get("ttl"))[:6]
    return ParsedFeed(_line(parsed.feed.get("title")), entries, 60 * int(ttl) if ttl.isdecimal() else 0, unread)


def _as_utf8(body: bytes, content_type: str) -> bytes:
    # Left to itself, feedparser reads a whole feed in another encoding for the sake of one stray byte.
    if not _OTHER_ENCODING.search(content_type.encode() + body[:100].partition(b">")[0]):
        body, content_type = from_utf8(body).lstrip().encode(), "application/xml; charset=utf-8"
    return bytes(convert_to_utf8({"content-type": content_type} if content_type else {}, body, {}))


def _entry(entry: dict[str, Any], at: float | None) -> FeedEntry:
    own = [(key.partition("_")[2], value) for key, value in entry.items() if "_" in key and isinstance(value, str)]
    extras = {name: _field(value) for name, value in own[:_MAX_TAGS]}
    outlet, summary = _line(entry.get("source", {}).get("title") or extras.get("source")), entry.get("summary") or ""
    # In place of a summary, an aggregator lists other outlets' headlines, some of them about other companies.
    is_cluster = outlet and _LIST_OF_LINKS.match(summary)
    return FeedEntry(
        id=_field(entry.get("id")),
        title=_line(entry.get("title")),
        summary="" if is_cluster else "\n".join(paragraphs(summary[:_MAX_MARKUP_CHARS]))[:_MAX_SUMMARY_CHARS],
        link=_field(entry.get("link")),
        at=at,
        categories=[(_field(tag.get("scheme")), _field(tag.get("term"))) for tag in entry.get("tags", ())[:_MAX_TAGS]],
        outlet=outlet,
        lang=_field(entry.get("language")),
        extras=extras,
    )


def _time(date: str, order: DateOrder | None) -> float | None:
    try:
        # The day of the week adds nothing, and may be in any language.
        time = parse_time(re.sub(r"^[^\W\d]+\.?,", "", date), order)
    except ValueError:
        return None
    return time.timestamp() if time.year >= 1990 else None


def _field(value: object) -> str:
    return printable(value[:_MAX_FIELD_CHARS]).strip() if isinstance(value, str) else ""


def _line(markup: str | None) -> str:
    return " ".join(paragraphs((markup or "")[:_MAX_MARKUP_CHARS]))[:_MAX_FIELD_CHARS]
