"""Frames of Bluesky's Jetstream."""

from collections import OrderedDict
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple

from msgspec import Meta, Raw, Struct

from tickerstorm.records import Post
from tickerstorm.sources.formats.items import (
    Deleted,
    Dropped,
    Item,
    Malformed,
    checked,
    decode_json,
    json_decoder,
    with_quote,
)

POST = "app.bsky.feed.post"
REPOST = "app.bsky.feed.repost"
REMEMBERED_POSTS = 100_000
REMEMBERED_CHARS = 20_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEAR_9000_US = 221_845_392_000 * 10**6


class Event(NamedTuple):
    """What a frame held, with both of the values that a connection can resume from."""

    item: Item
    time_us: int
    cursor: int | None


class _Commit(Struct, gc=False):
    operation: str
    collection: str
    rkey: str
    record: Raw = Raw()


class _Frame(Struct, gc=False):
    did: str
    time_us: Annotated[int, Meta(ge=0, le=_YEAR_9000_US)]
    cursor: int | None = None
    commit: _Commit | None = None


class _Reference(Struct, gc=False):
    """Points at a record. A quote with pictures has its reference one level further down."""

    uri: str | None = None
    record: "_Reference | None" = None


class _Record(Struct, gc=False):
    text: str | None = None
    langs: list[str] | None = None
    embed: _Reference | None = None
    subject: _Reference | None = None


class _Original(Struct, gc=False):
    text: str
    own_chars: int
    """How much of the text is the author's, before any that it quotes."""
    lang: str | None
    reposts: int = 0
    counted_until_us: int = 0


_FRAME = json_decoder(_Frame)
_RECORD = json_decoder(_Record)


class Jetstream:
    """Decodes frames in order. A repost or quote holds only an address, so the latest posts are remembered.

    A post whose text `keep` turns down is dropped as `no-company` and takes no room.
    """

    def __init__(self, keep: Callable[[str], bool] | None = None, remembered: int = REMEMBERED_POSTS) -> None:
        self._keep = keep
        self._room = remembered
        self._originals: OrderedDict[str, _Original] = OrderedDict()
        self._chars = 0

    def decode(self, line: str | bytes) -> Event:
        """Reads one frame. Raises `Malformed`."""
        frame = decode_json(_FRAME, line)
        return Event(self._item(frame), frame.time_us, frame.cursor)

    def _item(self, frame: _Frame) -> Item:
        # A record's own createdAt is whatever the client claims.
        at = _EPOCH + timedelta(microseconds=frame.time_us)
        commit = frame.commit
        if commit is None or commit.collection not in (POST, REPOST):
            return Dropped("not-a-post", at)
        uri = f"at://{frame.did}/{commit.collection}/{commit.rkey}"
        if commit.operation == "delete":
            self._forget(uri)
            return Deleted(uri)
        if not commit.record:
            raise Malformed("the commit has no record")
        record = decode_json(_RECORD, bytes(commit.record))
        return self._post(uri, frame, record, at) if commit.collection == POST else self._repost(uri, frame, record, at)

    def _post(self, uri: str, frame: _Frame, record: _Record, at: datetime) -> Item:
        if record.text is None:
            raise Malformed("the post has no text")
        quote = record.embed and record.embed.record
        quoted = self._originals.get((quote.record or quote).uri or "") if quote else None
        text = with_quote(record.text, quoted.text[: quoted.own_chars] if quoted else None)
        # Several languages are a client's list of those that its user speaks, and say little about this post.
        lang = record.langs[0].partition("-")[0].lower() if record.langs and len(record.langs) == 1 else None
        post = checked(Post(uri, text, at, lang, frame.did, network="bluesky"))
        if self._keep and not self._keep(text):
            return Dropped("no-company", at)
        if uri not in self._originals:
            self._originals[uri] = _Original(text, len(record.text), lang)
            self._chars += len(text)
            while len(self._originals) > self._room or self._chars > REMEMBERED_CHARS:
                self._forget(next(iter(self._originals)))
        return post

    def _repost(self, uri: str, frame: _Frame, record: _Record, at: datetime) -> Item:
        if record.subject is None or record.subject.uri is None:
            raise Malformed("the repost has no subject")
        original = self._originals.get(record.subject.uri)
        if original is None:
            return Dropped("unknown-original", at)
        self._originals.move_to_end(record.subject.uri)
        # Frames come again after a reconnection, and must not count twice.
        if frame.time_us > original.counted_until_us:
            original.reposts += 1
            original.counted_until_us = frame.time_us
        return checked(
            Post(
                uri, original.text, at, original.lang, frame.did, None, original.reposts, record.subject.uri, "bluesky"
            )
        )

    def _forget(self, uri: str) -> None:
        if original := self._originals.pop(uri, None):
            self._chars -= len(original.text)
