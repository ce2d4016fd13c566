"""The posts behind a score, with what is left of their text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice, repeat
from typing import Literal

import msgspec
from msgspec import Struct

from tickerstorm.errors import TickerstormError
from tickerstorm.index.reading import Records, records_of, rows_at
from tickerstorm.queries import stored_rows
from tickerstorm.queries.search import Search
from tickerstorm.records import Kind, Label, Network, Via, Word
from tickerstorm.settings import Settings
from tickerstorm.signals import events, rows
from tickerstorm.state.keys import TIME_BYTES, key_of, time_of
from tickerstorm.state.records import Span, Text, decoded
from tickerstorm.state.rows import FULL_WEIGHT, Row
from tickerstorm.store import Store
from tickerstorm.text.topics.terms import COMPANY, spelt
from tickerstorm.text.topics.vocabulary import load_vocabulary
from tickerstorm.times import from_ms

Order = Literal["newest", "impact", "weightiest"]

MAX_ROWS_READ = 20_000
"""What one question reads of a company, from the end of the period. Past it, a page says that it is `partial`."""

NO_SUCH_PLACE = "That is not a place in this list: start again from its first page."

_TEXTS_AT_A_TIME = 1000
_MAX_ROWS_FETCHED_SINGLY = 1000
"""Where the index names more, it is quicker to read the period through."""

_text = msgspec.json.Decoder(Text)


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
    company: str
    impact: float | None
    counts: bool


class PostFilter(Struct, frozen=True):
    sign: Label | None = None
    kind: Kind | None = None
    source: Network | None = None
    story: str | None = None
    term: str | None = None
    """A topic or a related term, or `$` and the id of a company that is mentioned too."""
    event: str | None = None
    search: str | None = None
    """See `Search`."""


class PostPage(Struct, frozen=True):
    posts: list[ShownPost]
    next: str | None
    """Gives the following page. In the order `newest`, a page can be short, or empty, and still have one."""
    partial: bool = False
    """Whether the period has more posts than were looked at, so that a ranking and `total` may lack some."""
    total: int | None = None
    """How many posts match. A later page in the order `newest` does not count them."""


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
    if not (header := store.header()):
        return PostPage([], None, total=0)
    since_ms = max(since_ms, header.rows_from_ms or since_ms)
    span = stored_rows.span_of(company, since_ms, until_ms)
    if after and order == "newest":
        span = span._replace(high=min(span.high, _key_in(after)))
        until_ms = min(until_ms, time_of(span.high))
    search = Search(wanted.search) if wanted.search else None
    is_filtered, total = wanted != PostFilter(), None
    if search:
        source = _named_by_index(store, span, records_of(store, company, since_ms, until_ms, search.words))
    else:
        source = stored_rows.newest(store, span, None, 1000 if is_filtered or order != "newest" else 200)
        total = None if is_filtered else len(records_of(store, company, since_ms, until_ms))
    read: list[Row] = []

    def reading() -> Iterator[Row]:
        for row in islice(source, MAX_ROWS_READ):
            read.append(row)
            yield row

    found: Iterable[Row] = reading()
    if wanted != PostFilter(search=wanted.search):
        found = filter(_test(wanted, settings), found)
    if search:
        found = _searched(store, found, search)
    if is_filtered and not (after and order == "newest"):
        total = len(found := list(found))

    if order == "newest":
        page = list(islice(found, limit + 1))
        last = page[limit - 1] if len(page) > limit else read[-1] if len(read) == MAX_ROWS_READ else None
        following = key_of(last.time_ms, last.post_id).hex() if last else None
        total = None if after else total
    else:
        half_life_s = settings.half_life_s if order == "impact" else None
        start = min(offset_in(after), MAX_ROWS_READ)
        page = rows.strongest(found, start + limit + 1, half_life_s, one_per_story)[start:]
        following = str(start + limit) if len(page) > limit else None
    partial = len(read) == MAX_ROWS_READ and (order != "newest" or total is not None)
    return PostPage(shown(store, [(company, row) for row in page[:limit]]), following, partial, total)


def offset_in(after: str | None) -> int:
    if after and not (after.isdecimal() and len(after) < 10):
        raise TickerstormError(NO_SUCH_PLACE)
    return int(after or 0)


def _key_in(after: str) -> bytes:
    if not re.fullmatch(f"(?:[0-9a-f]{{2}}){{{TIME_BYTES + 1},}}", after):
        raise TickerstormError(NO_SUCH_PLACE)
    return bytes.fromhex(after)


def _named_by_index(store: Store, span: Span, records: Records) -> Iterator[Row]:
    """The rows of these records that are within the span, the newest first."""
    times = records["time_ms"].tolist()
    if len(times) > _MAX_ROWS_FETCHED_SINGLY:
        named = set(times)
        return (row for row in stored_rows.newest(store, span, None) if row.time_ms in named)
    found = rows_at(store, zip(repeat(span.company), times, records["key"].tolist())).values()
    by_key = {key_of(row.time_ms, row.post_id): row for row in found}
    return (by_key[key] for key in sorted(by_key, reverse=True) if key < span.high)


def _test(wanted: PostFilter, settings: Settings) -> Callable[[Row], bool]:
    hashes = _hashes_of(wanted.term, settings) if wanted.term else None
    event = events.same_happening(wanted.event)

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


def _searched(store: Store, found: Iterable[Row], search: Search) -> Iterator[Row]:
    found = iter(found)
    while some := list(islice(found, _TEXTS_AT_A_TIME)):
        texts = stored_rows.texts_of(store, some)
        yield from [row for row in some if search.finds(texts.get(row.text_id), row.author)]


def texts(store: Store, text_ids: Iterable[str]) -> dict[str, Text]:
    return {text_id: decoded(_text, data) for text_id, data in store.texts(list(set(text_ids))).items()}


def shown(store: Store, some: Sequence[tuple[str, Row]]) -> list[ShownPost]:
    """Each row is given with its company."""
    kept = texts(store, [row.text_id for _, row in some])
    return [_shown(company, row, kept.get(row.text_id)) for company, row in some]


def _shown(company: str, row: Row, text: Text | None) -> ShownPost:
    return ShownPost(
        id=row.post_id,
        created_at=from_ms(row.time_ms),
        author=row.author,
        network=row.network,
        original_id=row.original_id,
        url=rows.url_of(row),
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
        company=company,
        impact=row.impact,
        counts=row.counts,
    )
