"""Plain posts: a JSON object or a table's row, of which only `text` is required."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from tickerstorm.parsing.values import Ambiguous, DateOrder, is_blank, parse_count, parse_number, parse_time, quoted
from tickerstorm.records import Post
from tickerstorm.sources.formats.items import Count, Deleted, Item, Malformed, checked, language_code, whole_characters
from tickerstorm.sources.formats.networks import is_id_of_x

_WEB_ADDRESS = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)
# A spreadsheet keeps six digits of a long id, so that many posts would share one and count as repeats.
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d", re.IGNORECASE)
_TRUTHS = {"true": True, "false": False}

_TidyId = Annotated[str, Meta(pattern=r"\A(?=\D*\d)[^\s+]+(?<!\.0)\Z")]


class _Tidy(Struct, forbid_unknown_fields=True, gc=False):
    """A post as a program writes it: nothing is blank, rounded or spelt in another way."""

    id: _TidyId
    text: str
    created_at: Annotated[datetime, Meta(tz=True)]
    lang: Annotated[str, Meta(pattern=r"\A(?!na)[a-z]{2,3}\Z")] | None = None
    author: Annotated[str, Meta(pattern=r"\A[!-~]+\Z")] | None = None
    followers: Count | None = None
    retweets: Count | None = None
    original_id: _TidyId | None = None
    network: Literal["x", "bluesky", "plain", "demo"] = "plain"


_decode_tidy = msgspec.json.Decoder(_Tidy).decode


def decode_if_tidy(line: str) -> Post | None:
    """The post that `decode` would give, several times as fast. None if the line needs a closer look."""
    try:
        tidy = _decode_tidy(line)
        tidy.created_at = tidy.created_at.astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    if (tidy.author and is_blank(tidy.author)) or (tidy.network == "plain" and "&" in tidy.text):
        return None
    if tidy.network == "plain" and is_id_of_x(tidy.id, tidy.created_at):
        tidy.network = "x"
    return checked(Post(*msgspec.structs.astuple(tidy)))


def decode(fields: Mapping[str, Any], now: datetime, date_order: DateOrder | None) -> Item:
    """A post, or the deletion that `{"deleted": id}` records. Raises `Malformed` or `Ambiguous`."""
    if fields.get("text") is None and (deleted := _name(fields, "deleted")):
        return Deleted(deleted)
    return _post(fields, now, date_order)


def _post(fields: Mapping[str, Any], now: datetime, date_order: DateOrder | None) -> Post:
    text = fields.get("text")
    if not isinstance(text, str):
        raise Malformed("it has no text" if text is None else "its text is not a string")
    text = whole_characters(text)
    created_at = _time(fields.get("created_at"), date_order)
    author = None if is_blank(fields.get("author")) else unicodedata.normalize("NFC", _name(fields, "author") or "")
    lang = fields.get("lang")
    post_id = _id(fields, "id") or _hash(author, created_at, whole_characters(fields.get("given_text") or text))
    network = _label(fields.get("network")) or "plain"
    url = fields.get("url")
    return checked(
        Post(
            id=post_id,
            text=text,
            created_at=created_at or now,
            lang=language_code(lang) if isinstance(lang, str) and not is_blank(lang) else None,
            author=author,
            followers=_count(fields, "followers"),
            retweets=_count(fields, "retweets"),
            original_id=_id(fields, "original_id"),
            network="x" if network == "plain" and created_at and is_id_of_x(post_id, created_at) else network,
            quote_at=_count(fields, "quote_at"),
            companies=_companies(fields["companies"]) if "companies" in fields else (),
            event=_label(fields.get("event")),
            url=whole_characters(url) if isinstance(url, str) and _WEB_ADDRESS.fullmatch(url) else None,
            impact=_impact(fields.get("impact")),
            fresh=_TRUTHS.get(str(fields["fresh"]).lower()) if "fresh" in fields else None,
        )
    )


def _impact(value: object) -> float | None:
    """Any other value is a label of the user's, such as `high`."""
    with suppress(ValueError):
        if value is not None and 0 <= (impact := parse_number(str(value))) <= 1:
            return impact
    return None


def _label(value: object) -> str | None:
    return whole_characters(value.strip()) if isinstance(value, str) and not is_blank(value) else None


def _companies(value: object) -> tuple[str, ...]:
    listed = re.split("[,;|]", value) if isinstance(value, str) else value if isinstance(value, list | tuple) else ()
    return tuple(filter(None, map(_label, listed)))


def _name(fields: Mapping[str, Any], field: str) -> str | None:
    value = fields.get(field)
    if value is None:
        return None
    if isinstance(value, str):
        return whole_characters(value.strip()) or None
    if is_blank(value):
        return None
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise Malformed(f"its {field} is neither a string nor a number")
    return str(value).removesuffix(".0")


def _id(fields: Mapping[str, Any], field: str) -> str | None:
    name = _name(fields, field)
    if name is None or is_blank(name) or _ROUNDED_ID.fullmatch(name):
        return None
    # pandas writes whole numbers so when their column has a gap.
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def _hash(author: str | None, created_at: datetime | None, text: str) -> str:
    given = "\0".join((author or "", created_at.isoformat() if created_at else "", text))
    return hashlib.blake2b(given.encode(), digest_size=12).hexdigest()


def _time(value: object, date_order: DateOrder | None) -> datetime | None:
    try:
        return None if is_blank(value) else parse_time(value, date_order)
    except Ambiguous:
        raise
    except ValueError as error:
        raise Malformed(f"created_at: {error}") from None


def _count(fields: Mapping[str, Any], field: str) -> int | None:
    try:
        return parse_count(fields[field]) if field in fields else None
    except ValueError:
        raise Malformed(f"{field}: {quoted(fields[field])} is not a count") from None
