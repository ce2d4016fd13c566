"""The posts behind a score, with what is left of their text."""

import re
from collections.abc import Sequence
from datetime import datetime

import msgspec
from msgspec import Struct

from tickerstorm.records import Label, Network, Via, Word
from tickerstorm.state import FULL_WEIGHT, Row, Text
from tickerstorm.store import Store
from tickerstorm.times import from_ms

_text = msgspec.json.Decoder(Text)
_BLUESKY_POST = re.compile(r"at://(did:[\w.:%-]+)/app\.bsky\.feed\.post/([\w.:~-]+)", re.ASCII)


class ShownPost(Struct, frozen=True, kw_only=True):
    """One mention of a company. `text` is null once it has expired or its author has deleted it."""

    id: str
    created_at: datetime
    author: str | None
    network: Network
    original_id: str | None
    url: str | None
    text: str | None
    words: tuple[Word, ...]
    via: Via
    label: Label
    sentiment: float
    retweet: float
    follower: float
    score: float
    weight: float
    event: str | None


def shown_posts(store: Store, company: str, rows: Sequence[Row]) -> list[ShownPost]:
    texts = store.texts([row.original_id or row.post_id for row in rows])
    return [_shown(company, row, texts.get(row.original_id or row.post_id)) for row in rows]


def _shown(company: str, row: Row, kept: bytes | None) -> ShownPost:
    text = _text.decode(kept) if kept else None
    return ShownPost(
        id=row.post_id,
        created_at=from_ms(row.time_ms),
        author=row.author,
        network=row.network,
        original_id=row.original_id,
        url=post_url(row.network, row.original_id or row.post_id),
        text=text.text if text else None,
        words=text.words.get(company, ()) if text else (),
        via=row.via,
        label=row.label,
        sentiment=row.sentiment,
        retweet=row.retweet,
        follower=row.follower,
        score=row.score,
        weight=row.weight / FULL_WEIGHT,
        event=row.event,
    )


def post_url(network: Network, post_id: str) -> str | None:
    """Where the post is on the web. An id from a file can be anything, so only a well-formed one makes a link."""
    if network == "x" and post_id.isascii() and post_id.isdecimal():
        return f"https://x.com/i/status/{post_id}"
    if network == "bluesky" and (parts := _BLUESKY_POST.fullmatch(post_id)):
        return f"https://bsky.app/profile/{parts[1]}/post/{parts[2]}"
    return None
