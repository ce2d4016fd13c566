"""The posts behind a score, with what is left of their text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Literal

import msgspec
from msgspec import Struct

from tickerstorm.errors import TickerstormError
from tickerstorm.queries import stored_rows
from tickerstorm.records import Kind, Label, Network, Via, Word
from tickerstorm.settings import Settings
from tickerstorm.signals import events, rows
from tickerstorm.state.keys import key_of
from tickerstorm.state.records import Text, decoded
from tickerstorm.state.rows import FULL_WEIGHT, Row
from tickerstorm.store import Store
from tickerstorm.text.topics.terms import COMPANY, spelt
from tickerstorm.text.topics.vocabulary import load_vocabulary
from tickerstorm.times import from_ms

Order = Literal["newest", "impact", "weightiest"]

ROWS_READ = 20_000
"""What one question reads of a company, from the end of the period. Past it, a page says that it is `partial`."""

_TEXTS_AT_A_TIME = 1000


class _BareText(Struct, array_like=True, gc=False):
    """A `Text` without its word values, which take most of the time to decode."""

    text: str


_text = msgspec.json.Decoder(Text)
_bare_text = msgspec.json.Decoder(_BareText)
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
    kind: Kind
    story: str


class PostFilter(Struct, frozen=True):
    sign: Label | None = None
    kind: Kind | None = None
    source: Network | None = None
    story: str | None = None
    term: str | None = None
    """A topic or a related term, or `$` and the id of a company that is mentioned too."""
    event: str | None = None
    search: str | None = None
    """Words that must all be in the text or the author's name, in any letter case."""


class PostPage(Struct, frozen=True):
    posts: list[ShownPost]
    next: str | None
    """Gives the following page. In the order `newest`, a page can be short, or empty, and still have one."""
    partial: bool = False
    """Whether the period has more posts than were ranked."""


def find(
    store: Store,
    settings: Settings,
    company: str,
    since_ms: int,
    until_ms: int,
    wanted: PostFilter,
    order: Order = "newest",
    after: str | None = None,
    limit: int = 20,
    one_per_story: bool = False,
) -> PostPage:
    """A page of a company's posts. `impact` counts recent posts for more, as the score does.

    `one_per_story` keeps the strongest post of each story, and does not apply to the order `newest`.
    """
    span = stored_rows.span_of(company, since_ms, until_ms)
    try:
        skipped = int(after or 0) if order != "newest" else 0
        if after and order == "newest":
            span = span._replace(high=min(span.high, bytes.fromhex(after)))
    except ValueError:
        raise TickerstormError("That is not a place in this list: start again from its first page.") from None
    read: list[Row] = []

    def reading() -> Iterator[Row]:
        for row in stored_rows.newest(store, span, ROWS_READ, 200 if order == "newest" and not wanted.search else 1000):
            read.append(row)
            yield row

    found: Iterable[Row] = reading() if store.header() else ()
    if wanted != PostFilter(search=wanted.search):
        found = filter(_test(wanted, settings), found)
    if wanted.search:
        found = _searched(store, found, wanted.search.casefold().split())
    if order == "newest":
        page = list(islice(found, limit + 1))
        last = page[limit - 1] if len(page) > limit else read[-1] if len(read) == ROWS_READ else None
        return PostPage(shown(store, company, page[:limit]), key_of(last.time_ms, last.post_id).hex() if last else None)

    half_life_s = settings.half_life_s if order == "impact" else None
    start = min(max(0, skipped), ROWS_READ)
    page = rows.strongest(found, start + limit + 1, half_life_s, one_per_story)[start:]
    following = str(start + limit) if len(page) > limit else None
    return PostPage(shown(store, company, page[:limit]), following, len(read) == ROWS_READ)


def _test(wanted: PostFilter, settings: Settings) -> Callable[[Row], bool]:
    hashes = _hashes_of(wanted.term, settings) if wanted.term else None
    event = events.SAME_HAPPENING.get(wanted.event or "", wanted.event)

    def passes(row: Row) -> bool:
        return (
            wanted.story in (None, row.story)
            and wanted.sign in (None, row.label)
            and wanted.kind in (None, row.kind)
            and wanted.source in (None, row.network)
            and (event is None or events.happening(row) == event)
            and (hashes is None or not hashes.isdisjoint(memoryview(row.term_hashes).cast("I")))
        )

    return passes


def _hashes_of(term: str, settings: Settings) -> set[int]:
    """A topic stands for its synonyms and inflections too."""
    vocabulary, word = load_vocabulary(settings), spelt(term.lstrip(COMPANY))
    leader = vocabulary.leading(word)
    spellings = {word, leader, *(synonym for synonym, led in vocabulary.synonyms.items() if led == leader)}
    forms = [
        COMPANY + term.lstrip(COMPANY),
        *spellings,
        *(form for one in spellings if one for form in vocabulary.forms(one)),
    ]
    return set(memoryview(rows.term_hashes(forms)).cast("I"))


def _searched(store: Store, found: Iterable[Row], words: Sequence[str]) -> Iterator[Row]:
    found = iter(found)
    while some := list(islice(found, _TEXTS_AT_A_TIME)):
        text_ids = [row.text_id for row in some]
        kept = store.texts(text_ids)
        for row, data in zip(some, map(kept.get, text_ids), strict=True):
            written = f"{decoded(_bare_text, data).text if data else ''} {row.author or ''}".casefold()
            if all(map(written.__contains__, words)):
                yield row


def texts(store: Store, text_ids: Iterable[str]) -> dict[str, Text]:
    return {text_id: decoded(_text, data) for text_id, data in store.texts(sorted(set(text_ids))).items()}


def shown(store: Store, company: str, some: Sequence[Row]) -> list[ShownPost]:
    kept = texts(store, [row.text_id for row in some])
    return [_shown(company, row, kept.get(row.text_id)) for row in some]


def _shown(company: str, row: Row, text: Text | None) -> ShownPost:
    return ShownPost(
        id=row.post_id,
        created_at=from_ms(row.time_ms),
        author=row.author,
        network=row.network,
        original_id=row.original_id,
        url=url_of(row),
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
        kind=row.kind,
        story=row.story,
    )


def url_of(row: Row) -> str | None:
    """Where a post is on the web. What a file says can be anything, so only what is well-formed makes a link."""
    if row.url:
        return row.url if re.fullmatch(r"https?://[^\s\x00-\x1f\x7f]+", row.url, re.IGNORECASE) else None
    if row.network == "x" and row.text_id.isascii() and row.text_id.isdecimal():
        return f"https://x.com/i/status/{row.text_id}"
    if row.network == "bluesky" and (parts := _BLUESKY_POST.fullmatch(row.text_id)):
        return f"https://bsky.app/profile/{parts[1]}/post/{parts[2]}"
    return None
