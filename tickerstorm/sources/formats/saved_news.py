"""News that was saved from a service, such as yfinance, Polygon or Finnhub, in the form that a feed's items have."""

import re
from collections.abc import Mapping
from typing import Any

from tickerstorm.parsing.values import is_blank
from tickerstorm.sources.feeds.headlines import item_text
from tickerstorm.sources.feeds.markup import paragraphs

_MAX_MARKUP_CHARS = 5000
_MAX_TAGS = 30

_HOST = re.compile(r"https?://(?:www\.)?([\w.-]+)(?![^/]*@)", re.IGNORECASE)
_TAG_KEYS = ("ticker", "symbol", "name")
# A table holds a list or an object as Python spells it.
_SPELT_NAME = re.compile(r"""['"](?:name|displayName)['"]: (['"])(.+?)\1""")
_SPELT_TAG = re.compile(rf"""['"](?:{"|".join(_TAG_KEYS)})['"]: ['"]([^'"]+)""")


def as_feed_item(found: Mapping[str, Any]) -> dict[str, Any]:
    """The text, author and companies of an item that has a `title`. Its author is its outlet, not the journalist."""
    host = match[1] if (match := _HOST.match(str(found.get("url"))[:300])) else ""
    publisher = _line(found.get("publisher"))
    if publisher.startswith("{"):
        publisher = name[2] if (name := _SPELT_NAME.search(publisher)) else ""
    summary = next(filter(None, (_line(found.get(field)) for field in ("summary", "text", "body"))), "")
    return {
        "text": item_text(_line(found["title"]), summary, (publisher, host)),
        "author": publisher[:100] or host or found.get("author"),
        "companies": found.get("companies") or _tags(found.get("tags")),
    }


def _line(value: object) -> str:
    if not isinstance(value, str) or is_blank(value):
        return ""
    text = value[:_MAX_MARKUP_CHARS]
    return " ".join(paragraphs(" ".join(text.split())) if "<" in text or ";" in text else text.split())


def _tags(value: object) -> list[str]:
    if isinstance(value, str):
        value = _SPELT_TAG.findall(value) if "{" in value else re.split(r"""[,;|'"\[\]]""", value)
    listed = value if isinstance(value, list) else ()
    tags = (next(filter(None, map(tag.get, _TAG_KEYS)), None) if isinstance(tag, dict) else tag for tag in listed)
    return list(dict.fromkeys(tag.upper() for tag in map(_line, tags) if 0 < len(tag) <= 40))[:_MAX_TAGS]
