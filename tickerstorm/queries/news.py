"""The stories of all companies, a page at a time. The index ranks them, and only a page's rows and texts are read."""

from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import islice
from operator import itemgetter
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct

from tickerstorm.choices import Mutes
from tickerstorm.errors import TickerstormError
from tickerstorm.index.reading import Records, picked, records_by_shard, rows_at
from tickerstorm.index.segments import IMPACT_UNIT, code, short_code
from tickerstorm.index.stories import Candidate, IndexedStories, Place
from tickerstorm.queries.posts import NO_SUCH_PLACE
from tickerstorm.queries.search import Search
from tickerstorm.queries.stored_rows import texts_of
from tickerstorm.queries.stories import Story, told
from tickerstorm.records import EVENTS, NOTICE_EVENTS, Label, Network
from tickerstorm.signals.events import SAME_HAPPENING, same_happening
from tickerstorm.signals.stories import summarise
from tickerstorm.signals.timeline import MEMORY_MS
from tickerstorm.state.rows import Row
from tickerstorm.store import Store
from tickerstorm.times import DAY_MS, LAST_DAY

Sort = Literal["newest", "impact"]

MAX_ROWS_OF_A_STORY = 16
"""A larger story is counted whole, but its text, sentiment and outlets are from this many of its leading posts."""

MAX_STORIES_PASSED_OVER = 400
"""A page ends early once this many stories that the index named have turned out not to match, or to be muted."""

_PAGE = 5000
_FIRST_STRETCH_MS = 3 * DAY_MS
_STRETCH_GROWTH = 16


class NewsQuery(Struct, frozen=True, kw_only=True):
    """`source` and `search` choose posts, so a story is told by its posts that match. The rest choose stories."""

    companies: tuple[str, ...] = ()
    """Ids. With none, every company."""
    since_ms: int = 0
    until_ms: int = LAST_DAY * DAY_MS
    events: tuple[str, ...] = ()
    sign: Label | None = None
    min_impact: float = 0.0
    source: Network | None = None
    search: str | None = None
    sort: Sort = "newest"
    """`newest` goes by a story's first post. `impact` goes by that, then by outlets' items, then by posts."""
    limit: int = 50
    cursor: str | None = None
    mutes: Mutes | None = None


class NewsStory(Story, frozen=True, kw_only=True):
    company: str
    name: str


class NewsPage(Struct, frozen=True):
    stories: list[NewsStory]
    next: str | None
    """The cursor of the following page. A page can be short, or empty, and still have one."""


def news(store: Store, query: NewsQuery) -> NewsPage:
    header = store.header()
    if header is None:
        return NewsPage([], None)
    search = Search(query.search) if query.search else None
    since_ms = max(query.since_ms, header.rows_from_ms or 0)
    candidates = _candidates(store, query, search, since_ms, min(query.until_ms, header.clock_ms))
    companies: dict[int, str] = {}
    found: list[tuple[Place, NewsStory]] = []
    passed_over, place = 0, None
    while len(found) < query.limit and passed_over < MAX_STORIES_PASSED_OVER:
        some = list(islice(candidates, max(query.limit - len(found), passed_over)))
        if not some:
            if not found and not query.cursor:
                _check_events(query)
            return NewsPage(_named(store, found), None)
        companies = companies or {code(company): company for company in query.companies or store.companies()}
        matching = _matching(store, query, search, companies, some)
        found, passed_over, place = found + matching, passed_over + len(some) - len(matching), some[-1].place
    if len(found) > query.limit:
        found, place = found[: query.limit], found[query.limit - 1][0]
    elif next(candidates, None) is None:
        place = None
    return NewsPage(_named(store, found), "_".join(map(str, place)) if place else None)


def first_stories(store: Store, query: NewsQuery, most: int | None) -> list[NewsStory]:
    """Up to `most` stories, or all, through as many pages as that takes."""
    found: list[NewsStory] = []
    while most is None or len(found) < most:
        page = news(store, msgspec.structs.replace(query, limit=min(most - len(found), _PAGE) if most else _PAGE))
        found += page.stories
        if not page.next:
            break
        query = msgspec.structs.replace(query, cursor=page.next)
    return found


def _check_events(query: NewsQuery) -> None:
    """A user's own source may report events of its own, so a name is refused only when nothing has it."""
    known = {*EVENTS, *NOTICE_EVENTS}
    if unknown := sorted(set(query.events) - known):
        raise TickerstormError(f"There is no event {unknown[0][:40]!r}: choose among {', '.join(sorted(known))}.")


def _place_in(query: NewsQuery) -> Place | None:
    if not query.cursor:
        return None
    parts = query.cursor.split("_")
    if len(parts) != {"newest": 3, "impact": 4}[query.sort] or not all(p.isdecimal() and len(p) < 19 for p in parts):
        raise TickerstormError(NO_SUCH_PLACE)
    return tuple(map(int, parts))


def _candidates(
    store: Store, query: NewsQuery, search: Search | None, since_ms: int, newest_ms: int
) -> Iterator[Candidate]:
    """The stories that may match, in order. The newest are looked for in the last few days first."""
    after = _place_in(query)
    stretch_ms = _FIRST_STRETCH_MS if query.sort == "newest" and not search else LAST_DAY * DAY_MS
    while True:
        from_ms = max(
            since_ms, (min(after[0], newest_ms) if after and query.sort == "newest" else newest_ms) - stretch_ms
        )
        shards = records_by_shard(store, query.companies, from_ms, query.until_ms, search.words if search else ())
        for candidate in merge(
            *[_ranked(records, query, after) for records in shards], key=itemgetter(0), reverse=True
        ):
            # A story that seems to begin this early may have begun before the stretch.
            if from_ms > since_ms and candidate.place[0] < from_ms + MEMORY_MS:
                break
            after = candidate.place
            yield candidate
        if from_ms == since_ms:
            return
        stretch_ms *= _STRETCH_GROWTH


def _ranked(records: Records, query: NewsQuery, after: Place | None) -> Iterator[Candidate]:
    is_told = records["is_news"]
    if query.source:
        is_told = is_told & (records["network"] == short_code(query.source))
    if not is_told.any():
        return iter(())
    stories = IndexedStories(picked(records, is_told))
    wanted = stories.impact >= round(query.min_impact * IMPACT_UNIT)
    if query.sign:
        wanted &= stories.have("label", [short_code(query.sign)])
    if kinds := _events(query):
        names = [name for name in (*kinds, *SAME_HAPPENING) if same_happening(name) in kinds]
        wanted &= stories.have("event", list(map(short_code, names)))
    return stories.ranked(stories.by_impact() if query.sort == "impact" else stories.by_time(), wanted, after)


def _events(query: NewsQuery) -> set[str | None]:
    return set(map(same_happening, query.events))


def _matching(
    store: Store, query: NewsQuery, search: Search | None, companies: dict[int, str], some: Sequence[Candidate]
) -> list[tuple[Place, NewsStory]]:
    """Those of the candidates that match by their rows and texts. They are yet to be named."""
    places = [
        [(companies.get(company, ""), time_ms, key) for company, time_ms, key in _leading(candidate.records)]
        for candidate in some
    ]
    rows = rows_at(store, [place for own in places for place in own])
    mutes = query.mutes
    texts = texts_of(store, rows.values()) if search or (mutes and mutes.has_phrases) else {}

    def passes(row: Row) -> bool:
        text = texts.get(row.text_id)
        return (
            query.source in (None, row.network)
            and (not search or search.finds(text, row.author))
            and not (mutes and mutes.covers(row.network, row.author, row.url, text))
        )

    matching, tellings = [], []
    for candidate, own in zip(some, places, strict=True):
        if not (passing := [rows[place] for place in own if place in rows and passes(rows[place])]):
            continue
        summary = summarise(passing)
        if len(own) < len(candidate.records):
            posts = len(candidate.records) - len(own) + len(passing)
            authors = min(posts, len(np.unique(candidate.records["author"])))
            summary = msgspec.structs.replace(summary, posts=posts, authors=authors)
        if (
            query.sign in (None, summary.sign)
            and (not query.events or same_happening(summary.event) in _events(query))
            and (summary.impact or 0) >= query.min_impact
        ):
            matching.append((candidate.place, own[0][0]))
            tellings.append((summary, passing))
    return [
        (place, NewsStory(**msgspec.structs.asdict(story), company=company, name=company))
        for (place, company), story in zip(matching, told(store, tellings), strict=True)
    ]


def _leading(records: Records) -> list[tuple[int, int, int]]:
    """The company, time and key of a story's first, last and gravest post, and of those likeliest to tell it."""
    if len(records) > MAX_ROWS_OF_A_STORY:
        ranked = np.lexsort((-records["impact"].astype(int), ~records["is_outlet"]))
        always = [0, len(records) - 1, records["impact"].argmax()]
        records = records[np.unique([*always, *ranked[: MAX_ROWS_OF_A_STORY - len(always)]])]
    return list(zip(*[records[field].tolist() for field in ("company", "time_ms", "key")], strict=True))


def _named(store: Store, found: Sequence[tuple[Place, NewsStory]]) -> list[NewsStory]:
    """A company has the name that its writer gave it."""
    updates = store.latest(list({story.company for _, story in found})) if found else []
    names = {update.company: update.name for update in updates}
    return [msgspec.structs.replace(story, name=names.get(story.company, story.company)) for _, story in found]
