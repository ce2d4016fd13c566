"""Finds the posts inside JSON that only wraps them: Reddit's listings, an API's page, X's archive, pandas' tables."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

TextFields = Callable[[Mapping[str, Any]], set[str]]

_LISTS = {"children", "data", "messages", "items", "posts", "tweets", "statuses", "articles", "results", "feed"}
_LISTS |= {"news", "stories"}
_PLAIN_KEYS = {"author", "username", "followers", "retweets", "date", "timestamp", "created_utc"}


def unwrapped(value: Any, text_fields: TextFields) -> Iterator[Any]:
    """Each value inside the wrappers, in order. A value that wraps nothing is given back itself."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        inner = value if isinstance(value, list) else _inside(value, text_fields) if isinstance(value, dict) else None
        if inner is not None:
            waiting += reversed(inner)
            continue
        # A Reddit comment holds the listing of its replies.
        if isinstance(value, dict) and isinstance(value.get("replies"), dict) and "kind" in value["replies"]:
            waiting.append(value.pop("replies"))
        yield value


def _inside(fields: dict[str, Any], text_fields: TextFields) -> list[Any] | None:
    if "kind" in fields and isinstance(data := fields.get("data"), dict):
        return [] if fields["kind"] == "more" else [data.get("children", data)]
    if isinstance(fields.get("columns"), list) and isinstance(fields.get("data"), list):
        return [
            dict(zip(map(str, fields["columns"]), row, strict=False)) for row in fields["data"] if type(row) is list
        ]
    for key in ("tweet", "post"):
        if isinstance(fields.get(key), dict) and text_fields(fields[key]) and not text_fields(fields):
            return [fields[key]]
    if fields and all(isinstance(value, dict) for value in fields.values()) and "data" not in fields:
        return _by_column_or_row(fields, text_fields)
    own = text_fields(fields)
    if own - {"title"}:
        return None
    others = []
    for key, inner in fields.items():
        if isinstance(inner, list) and (key in _LISTS or not own) and key != "errors":
            first = next(iter(inner), None)
            if isinstance(first, dict) and (text_fields(first) or first.keys() & {"kind", "tweet", "post"}):
                if key in _LISTS:
                    return None if key == "data" and _is_of_x(first) else inner
                # A list for each ticker, as in {"AAPL": [...], "MSFT": [...]}.
                others += inner
            elif first is None and key in _LISTS and not own:
                return others
    return others or None


def _by_column_or_row(fields: dict[str, dict[str, Any]], text_fields: TextFields) -> list[Any] | None:
    """pandas' `to_json` writes an object for each column, or one for each row."""
    first = next(iter(fields.values()))
    if text_fields(first):
        return list(fields.values())
    if text_fields(dict.fromkeys(fields)) and all(column.keys() == first.keys() for column in fields.values()):
        return [{name: column[row] for name, column in fields.items()} for row in first]
    return None


def _is_of_x(post: dict[str, Any]) -> bool:
    """X's pages are read whole, since their posts refer to what the page includes."""
    return "id" in post and "text" in post and ("author_id" in post or not post.keys() & _PLAIN_KEYS)
