"""The tools. An assistant reads their docstrings and the descriptions of their parameters."""

import threading
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from pydantic import Field

from tickerstorm.choices import Desk
from tickerstorm.delivery.brief import make_brief
from tickerstorm.delivery.sharing import shareable
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.steps import Steps
from tickerstorm.queries.lookup import company_id, stored_period
from tickerstorm.queries.news import NewsQuery, Sort, news
from tickerstorm.queries.stories import weightiest
from tickerstorm.records import EVENTS, NOTICE_EVENTS, Label, Post
from tickerstorm.settings import Settings
from tickerstorm.signals.ranking import ranked, reader_now
from tickerstorm.store import Store

MAX_TEXT_CHARS = 10_000

_EVENTS = tuple(dict.fromkeys((*EVENTS, *NOTICE_EVENTS)))

Answer = dict[str, Any]
Company = Annotated[str, Field(max_length=200, description="A ticker or a name, such as AAPL or Umicore.")]
Companies = Annotated[tuple[Company, ...], Field(max_length=500, description="Only these. With none, all.")]
Watched = Annotated[bool, Field(description="Only the companies on the user's watchlist.")]
When = Annotated[
    str | None, Field(max_length=60, description="An ISO date or time in UTC, or a span back such as 6h or 7d.")
]
Limit = Annotated[int, Field(ge=1, le=200)]


class Tools:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store, self._desk = settings, store, Desk(settings, store)
        self._steps = Steps(settings)
        self._scoring = threading.Lock()

    def board(self, companies: Companies = (), watched: Watched = False, limit: Limit = 30) -> Answer:
        """Each company's present score, from -3.3 to 3.3, the highest first and those with little evidence last."""
        wanted = self._ids(companies, watched)
        updates = [update for update in self._store.latest() if not wanted or update.company in wanted]
        return self._answer(board=ranked(updates, reader_now(self._store.header()))[:limit], of=len(updates))

    def news(
        self,
        companies: Companies = (),
        watched: Watched = False,
        since: When = None,
        until: When = None,
        event: Annotated[str | None, Field(description=f"One of {', '.join(_EVENTS)}.")] = None,
        sign: Label | None = None,
        min_impact: Annotated[float, Field(ge=0, le=1)] = 0.0,
        search: Annotated[str | None, Field(max_length=200, description="Words that must all be in it.")] = None,
        sort: Sort = "newest",
        limit: Limit = 20,
        cursor: Annotated[str | None, Field(max_length=500, description="The `next` of the page before.")] = None,
    ) -> Answer:
        """Stories of all companies. Impact is near 0 for filler, 0.05 for opinion, 0.35 for news and 1 if decisive."""
        if event and event not in _EVENTS:
            raise TickerstormError(f"There is no event {event[:60]!r}: choose one of {', '.join(_EVENTS)}.")
        since_ms, until_ms = stored_period(self._store, since, until)
        query = NewsQuery(
            companies=self._ids(companies, watched),
            since_ms=since_ms,
            until_ms=until_ms,
            events=(event,) if event else (),
            sign=sign,
            min_impact=min_impact,
            search=search,
            sort=sort,
            limit=limit,
            cursor=cursor,
            mutes=self._desk.choices().mutes,
        )
        page = news(self._store, query)
        return self._answer(stories=list(map(shareable, page.stories)), next=page.next)

    def stories(self, company: Company, since: When = None, until: When = None, limit: Limit = 10) -> Answer:
        """One company's stories, the weightiest first: why its score is what it is."""
        (id,) = self._ids((company,), watched=False)
        found = weightiest(self._store, id, *stored_period(self._store, since, until), limit)
        return self._answer(company=id, stories=list(map(shareable, found)))

    def brief(self) -> Answer:
        """What happened to the user's watchlist since each exchange's last close, and who had no news."""
        made = make_brief(self._store, self._desk.choices(), self._desk.watched())
        return self._answer(since=made.since, stories=list(map(shareable, made.stories)), no_news=made.no_news)

    def score(
        self,
        text: Annotated[str, Field(min_length=1, max_length=MAX_TEXT_CHARS)],
        is_news: Annotated[bool, Field(description="Whether an outlet wrote it, and not a person.")] = True,
    ) -> Answer:
        """Finds the listed companies in a headline or post, with each one's sentiment, event and impact."""
        post = Post("1", text, datetime.now(UTC), network="news" if is_news else "plain")
        with self._scoring:
            self._steps.find_also(self._desk.choices().added)
            return dict(msgspec.to_builtins(self._steps.score(post)))

    def _ids(self, companies: tuple[str, ...], watched: bool) -> tuple[str, ...]:
        if watched and not (watchlist := self._desk.watched()):
            raise TickerstormError("The user has no watchlist: they can make one with `tickerstorm watchlist add`.")
        named = [company_id(self._store, self._settings, entry) for entry in companies]
        return (*named, *(watchlist if watched else ()))

    def _answer(self, **parts: object) -> Answer:
        header = self._store.header()
        return dict(msgspec.to_builtins({"mode": header and header.mode, "now": reader_now(header), **parts}))
