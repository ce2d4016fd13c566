"""Rows and objects as tools export them, brought to the fields of a plain post."""

import ast
import html
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from html.entities import html5
from typing import Any, NamedTuple

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.tables import column_key, is_total, listed, places_of
from tickerstorm.parsing.values import DateOrder, is_blank
from tickerstorm.records import NEWS, Post
from tickerstorm.sources.formats import plain
from tickerstorm.sources.formats.items import NOT_A_POST, Item, Malformed, with_quote
from tickerstorm.sources.formats.names import TEXT_COLUMNS, FieldNames
from tickerstorm.sources.formats.networks import network_of_keys, social_network
from tickerstorm.sources.formats.saved_news import as_feed_item

_TWARC_KEYS = "author.username referenced_tweets.retweeted.id public_metrics.retweet_count"
_NESTED = {"user", "author", "record", "publicmetrics", "reshares", "quotedtweet", "retweetedtweet"}
_NESTED |= {"content", "provider", "publisher", "source", "canonicalurl", "clickthroughurl", "finance"}
# Labelled data has fields of these names too, and a label is not what a source reported.
_RECORDED = {"companies", "event", "impact", "fresh"}

_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|(\w{2,30}));")
_CLOCK = re.compile(r"\d{1,2}[:h]\d\d(?::\d\d(?:\.\d+)?)?(?: ?[A-Za-z]{1,4}| ?[+-][\d:]{2,5}){0,2}")
_MIDNIGHT = re.compile(r"[ T]00:00:00$")
_DATE_LIKE = re.compile("date|time|created|posted|publish|when")
# pandas writes a column of objects as Python spells them.
_SPELT_USER = re.compile(r"""['"](?:username|screen_name)['"]: ['"]([^'"]+)""")
_SPELT_FOLLOWERS = re.compile(r"""['"]followers(?:Count|_count)?['"]: (\d+)""")
_REMOVED = ("[deleted]", "[removed]")


class Layout(NamedTuple):
    """What the titles of a table, or the keys of an object, say about its posts."""

    titles: dict[str, str]
    """The title or key of each field that is there."""
    network: str | None
    escaped_breaks: bool


class ExportReader:
    """Reads the rows and objects of one run. `now` dates those that have no date."""

    def __init__(self, now: datetime, date_order: DateOrder | None = None, pairs: Sequence[str] = ()) -> None:
        self.names = FieldNames(pairs)
        self._now, self._date_order = now, date_order
        self._nested = _NESTED | {column_key(part) for name in self.names.given.values() for part in name.split(".")}
        self.layout = lru_cache(maxsize=64)(self._layout)
        self.last_keys: tuple[str, ...] = ()
        """Those of the latest object."""

    def post(self, fields: object) -> Post:
        """As `from_object`, for a program's own post. Raises `TickerstormError`."""
        try:
            if not isinstance(fields, Mapping):
                raise Malformed('it must be an object such as {"text": "$AAPL beats estimates"}')
            if not isinstance(post := self.from_object(fields), Post):
                raise Malformed("it has no text")
        except ValueError as error:
            raise TickerstormError(f"The post cannot be read: {error}.") from None
        return post

    def from_object(self, fields: Mapping[str, Any]) -> Item:
        """Raises `Malformed`, or `Ambiguous` for a date."""
        flat = self._flat(fields)
        self.last_keys = tuple(flat)
        layout = self.layout(self.last_keys)
        if not layout.titles.keys() & {*TEXT_COLUMNS, "deleted"}:
            raise Malformed(f"it has no text; its keys are {listed(self.last_keys)}: name one with --column text=KEY")
        found = {
            field: flat[key]
            for field, key in layout.titles.items()
            # A key that only happens to have one of the usual names is ignored, as any other is.
            if key == field or type(flat[key]) not in (list, bool) or field in ("companies", "tags")
        }
        return self._item(found, layout)

    def from_row(self, cells: Mapping[str, str], layout: Layout) -> Item:
        """Raises `Malformed`, or `Ambiguous` for a date."""
        found: dict[str, Any] = {field: cell for field, cell in cells.items() if cell}
        text = found.get("text") or found.get("body") or found.get("title") or ""
        # pandas writes yfinance's news with the whole item in one cell.
        if text.startswith("{'id': "):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                return self.from_object({"content": ast.literal_eval(text)})
        # The row of sums below a table. Total is also a company, so the word in another cell is not enough.
        if is_total(text) or (not any(map(str.isalpha, text)) and any(map(is_total, found.values()))):
            return NOT_A_POST
        if layout.escaped_breaks and "text" in found:
            found["text"] = found["text"].replace("\\n", "\n").replace("\\r", "")
        return self._item(found, layout)

    def text_fields(self, fields: Mapping[str, Any]) -> set[str]:
        """Which of `text`, `body` and `title` an object has, under any name."""
        return self.layout(tuple(self._flat(fields))).titles.keys() & set(TEXT_COLUMNS)

    def has_unread_date(self) -> bool:
        """Whether a key of the latest object looks like a date's."""
        return any(_DATE_LIKE.search(key.lower()) for key in self.last_keys)

    def _flat(self, fields: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
        flat = {}
        for key, value in fields.items():
            if type(value) is not dict:
                flat[f"{prefix}{key}"] = value
            elif prefix.count(".") < 4 and column_key(str(key)[:100]) in self._nested:
                flat |= self._flat(value, f"{prefix}{key}.")
        return flat

    def _layout(self, titles: tuple[str, ...]) -> Layout:
        keys = {column_key(title[:100]) for title in titles}
        places = places_of(titles, self.names.columns)
        if "network" not in places:
            for field in _RECORDED - self.names.given.keys():
                places.pop(field, None)
        network = network_of_keys(keys, "title" in places and "text" not in self.names.given)
        if network != NEWS:
            places.pop("tags", None)
        of_twarc = not keys.isdisjoint(map(column_key, _TWARC_KEYS.split()))
        return Layout({field: titles[place] for field, place in places.items()}, network, of_twarc)

    def _item(self, found: dict[str, Any], layout: Layout) -> Item:
        if found.get("body") in _REMOVED and not found.get("title"):
            return NOT_A_POST
        given = found.get("network")
        if is_blank(given):
            found["network"] = _network(found, layout)
        elif named := social_network(given):
            found["network"] = named
        is_news = found["network"] == NEWS and _string(found.get("title")) and (is_blank(given) or "text" not in found)
        news = as_feed_item(found) if is_news else {}
        if "author" in self.names.given:
            news.pop("author", None)
        if (text := _text(found)) is not None:
            found["text"] = text
        if "time" in found:
            found["created_at"] = _moment(found)
        _mend_author(found)
        if layout.network == "reddit" and str(found.get("url")).startswith("/r/"):
            found["url"] = f"https://www.reddit.com{found['url']}"
        # A post that names its network comes from a recording, whose text is already as its author wrote it.
        if is_blank(given):
            found["given_text"] = found.get("text")
            if isinstance(text, str) and is_blank(found.get("quote_at")):
                quoted = unescaped(_string(found.get("quoted")))
                found["text"], found["quote_at"] = with_quote(unescaped(text), quoted)
        item = plain.decode(found, self._now, self._date_order)
        if news and isinstance(item, Post):
            # A missing id is a hash of the author and text as they were given.
            return plain.decode(found | news | {"id": item.id, "quote_at": None}, self._now, self._date_order)
        return item


def unescaped(text: str) -> str:
    """Undoes HTML's escapes. `html.unescape` alone needs no semicolon, and would turn `S&P&reg` into `S&P®`."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda m: html.unescape(m[0]) if not m[1] or f"{m[1]};" in html5 else m[0], text)


def _network(found: Mapping[str, Any], layout: Layout) -> str | None:
    """A person's post is no news, whichever service listed it."""
    if layout.network not in (None, NEWS):
        return layout.network
    return social_network(found.get("publisher")) or social_network(found.get("url")) or layout.network


def _string(value: object) -> str:
    return value if isinstance(value, str) and not is_blank(value) and value not in _REMOVED else ""


def _text(found: Mapping[str, Any]) -> Any:
    text = _string(found.get("retweeted")) or found.get("text")
    if text is not None and text == text and text != "":
        return text
    title, body = _string(found.get("title")), _string(found.get("body")) or _string(found.get("summary"))
    pieces = (body,) if body.startswith(title) else (title, body)
    return "\n".join(filter(None, pieces)) or ("" if text == "" else None)


def _moment(found: Mapping[str, Any]) -> Any:
    """A date, with the time of day and the zone from their own columns."""
    day, clock = found.get("created_at"), found["time"]
    is_clock = isinstance(clock, str) and _CLOCK.fullmatch(clock.strip())
    if is_blank(day):
        return None if is_clock or (isinstance(clock, int | float) and clock < 10**8) else clock
    day = _MIDNIGHT.sub("", str(day).strip())
    if not is_clock or ":" in day or (day.replace(".", "", 1).isdecimal() and len(day) != len("20260302")):
        return found["created_at"]
    return f"{day} {clock.replace('h', ':')} {_string(found.get('timezone'))}"


def _mend_author(found: dict[str, Any]) -> None:
    author = found.get("author")
    if author in _REMOVED:
        found["author"] = None
    elif isinstance(author, str) and author.startswith("{") and (name := _SPELT_USER.search(author)):
        found["author"] = name[1]
        if followers := _SPELT_FOLLOWERS.search(author):
            found.setdefault("followers", followers[1])
