"""Plain posts: a JSON object or a table's row, of which only `text` is required."""

import hashlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Network, Post
from tickerstorm.sources.formats.items import Count, Deleted, Item, Malformed, checked, whole_characters
from tickerstorm.spellings import Ambiguous, DateOrder, is_blank, parse_count, parse_time, quoted
from tickerstorm.tables import Columns, column_key

COLUMNS: Columns = dict.fromkeys(Post.__struct_fields__, ())

_FIELDS = {column_key(name): name for name in (*COLUMNS, "deleted")}
_NETWORKS = get_args(Network)
# A spreadsheet keeps six digits of a long id, so that many posts would share one and count as repeats.
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d", re.IGNORECASE)

_TidyId = Annotated[str, Meta(pattern=r"\A(?=\D*\d)[^\s+]+\Z")]


class _Tidy(Struct, forbid_unknown_fields=True, gc=False):
    """A post as a program writes it: nothing is blank, rounded or spelt in another way."""

    id: _TidyId
    text: str
    created_at: Annotated[datetime, Meta(tz=True)]
    lang: Annotated[str, Meta(pattern=r"\A(?!na)[a-z]+(?<!none|null)\Z")] | None = None
    author: Annotated[str, Meta(pattern=r"\A\S+\Z")] | None = None
    followers: Count | None = None
    retweets: Count | None = None
    original_id: _TidyId | None = None
    network: Network = "plain"


_decode_tidy = msgspec.json.Decoder(_Tidy).decode


def decode_if_tidy(line: str) -> Post | None:
    """The post that `decode` would give, several times as fast. None if the line needs a closer look."""
    try:
        tidy = _decode_tidy(line)
        tidy.created_at = tidy.created_at.astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return checked(Post(*msgspec.structs.astuple(tidy)))


def plain_post(fields: Mapping[str, Any], now: datetime, date_order: DateOrder | None = None) -> Post:
    """The post that a mapping describes, dated `now` if it has no date. Raises `TickerstormError`."""
    try:
        if not isinstance(fields, Mapping):
            raise Malformed('it must be an object such as {"text": "$AAPL beats estimates"}')
        return _post(_known(fields), now, date_order)
    except ValueError as error:
        raise TickerstormError(f"The post cannot be read: {error}.") from None


def decode(fields: Mapping[str, Any], now: datetime, date_order: DateOrder | None) -> Item:
    """A post, or the deletion that `{"deleted": id}` records. Raises `Malformed` or `Ambiguous`."""
    known = _known(fields)
    if "text" not in known and (deleted := _name(known, "deleted")):
        return Deleted(deleted)
    return _post(known, now, date_order)


def _known(fields: Mapping[str, Any]) -> Mapping[str, Any]:
    if fields.keys() <= COLUMNS.keys():
        return fields
    respelt = {name: value for key, value in fields.items() if (name := _FIELDS.get(column_key(str(key)[:40])))}
    return respelt | {name: fields[name] for name in respelt if name in fields}


def _post(fields: Mapping[str, Any], now: datetime, date_order: DateOrder | None) -> Post:
    text = fields.get("text")
    if not isinstance(text, str):
        raise Malformed("it has no text" if text is None else "its text is not a string")
    text = whole_characters(text)
    created_at = _time(fields.get("created_at"), date_order)
    author = _name(fields, "author")
    lang = fields.get("lang")
    network = fields.get("network", "plain")
    return checked(
        Post(
            id=_id(fields, "id") or _hash(author, created_at, text),
            text=text,
            created_at=created_at or now,
            lang=_language(lang) if isinstance(lang, str) and not is_blank(lang) else None,
            author=author,
            followers=_count(fields, "followers"),
            retweets=_count(fields, "retweets"),
            original_id=_id(fields, "original_id"),
            network=network if network in _NETWORKS else "plain",
        )
    )


def _name(fields: Mapping[str, Any], field: str) -> str | None:
    value = fields.get(field)
    if isinstance(value, str):
        return whole_characters(value.strip()) or None
    if is_blank(value):
        return None
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise Malformed(f"its {field} is neither a string nor a number")
    return str(value).removesuffix(".0")


def _id(fields: Mapping[str, Any], field: str) -> str | None:
    name = _name(fields, field)
    return None if name is None or is_blank(name) or _ROUNDED_ID.fullmatch(name) else name


def _hash(author: str | None, created_at: datetime | None, text: str) -> str:
    given = "\0".join((author or "", created_at.isoformat() if created_at else "", text))
    return hashlib.blake2b(given.encode(), digest_size=12).hexdigest()


def _language(tag: str) -> str:
    return whole_characters(tag).strip().replace("_", "-").partition("-")[0].lower()


def _time(value: object, date_order: DateOrder | None) -> datetime | None:
    try:
        return None if is_blank(value) else parse_time(value, date_order)
    except Ambiguous:
        raise
    except ValueError as error:
        raise Malformed(f"created_at: {error}") from None


def _count(fields: Mapping[str, Any], field: str) -> int | None:
    try:
        return parse_count(fields.get(field))
    except ValueError:
        raise Malformed(f"{field}: {quoted(fields[field])} is not a count") from None
