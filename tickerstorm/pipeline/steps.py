"""The steps, each over a batch, in the order that both engines run them.

    tickers - language -+- sentiment -+- combine
                        +- retweets  -+
                        +- followers -+
                        +- topics ----+

A step works post by post, so no result depends on batch-mates, and a post that makes it raise becomes a dead letter.
"""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from tickerstorm.commit.batch import DEAD_LETTER, ScoredBatch, StorablePost, Tally
from tickerstorm.companies import Linker
from tickerstorm.pipeline.rows import prepared
from tickerstorm.records import FILINGS, NEWS, Batch, DeadLetter, Link, Mention, Opinion, Post, ScoredPost
from tickerstorm.scoring.combine import mention
from tickerstorm.scoring.reach import follower_reach, retweet_reach
from tickerstorm.settings import Settings
from tickerstorm.text.language import LanguageDetector
from tickerstorm.text.model import SentimentModel, load_model
from tickerstorm.text.quotes import author_view, author_views
from tickerstorm.text.subject import Subject, SubjectReader
from tickerstorm.times import HOUR_MS, to_ms

log = logging.getLogger(__name__)

T = TypeVar("T")

GC_THRESHOLD = 500_000
"""For a process that runs steps. A batch is many small objects with no cycles, which the collector would only walk."""


class Failure(Struct, frozen=True, tag=True):
    """Stands in a step's results for a post that made it raise."""

    step: str
    reason: str


class Linked(Struct, frozen=True, gc=False, array_like=True):
    """A post with its companies, and with its language once that step has run."""

    post: Post
    links: list[Link]
    lang: str = ""


class Work(Struct):
    """A batch between steps."""

    posts: list[Linked]
    tally: Tally


# What each branch gives, in the order of the batch's posts.
Opinions = list[list[Opinion] | Failure]
Reaches = list[float | Failure]
Subjects = list[Subject | Failure]


class Steps:
    """Loads a model only when its step first runs, so that each bolt holds just its own."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.settings)

    @cached_property
    def detector(self) -> LanguageDetector:
        return LanguageDetector(self.settings)

    @cached_property
    def model(self) -> SentimentModel:
        return load_model(self.settings)

    @cached_property
    def reader(self) -> SubjectReader:
        return SubjectReader(self.settings)

    def loaded(self) -> Self:
        """Loads every step now, so that a wrong setting is not taken for a bad post."""
        _ = self.linker, self.detector, self.model, self.reader
        return self

    def tickers(self, batch: Batch) -> Work:
        """Keeps the posts that name a company, and counts the cashtags that name none."""
        times = [to_ms(post.created_at) for post in batch.posts]
        # A polled source lists items that are days old, so it marks its own hours.
        heard = (ms for post, ms in zip(batch.posts, times, strict=True) if post.fresh is None)
        hours = sorted({time_ms // HOUR_MS for time_ms in heard}.union(batch.hours))
        newest_ms = max([*times, *(hour * HOUR_MS for hour in hours[-1:])], default=0)
        tally = Tally(dict(batch.dropped), [], batch.deleted, hours, newest_ms)
        link, counts = self.linker.link_post, tally.unknown_cashtags

        def find(post: Post) -> Linked | None:
            unknown: set[str] = set()
            links = link(post, unknown)
            for tag in unknown:
                counts[tag] = counts.get(tag, 0) + 1
            return Linked(post, links) if links else None

        return Work(_kept(batch.posts, _each("tickers", find, batch.posts), tally, "no-company"), tally)

    def language(self, work: Work) -> Work:
        """Keeps the posts in the languages that are wanted."""
        detect, languages = self.detector.detect, self.settings.languages

        def check(linked: Linked) -> Linked | None:
            lang = detect(linked.post.text, linked.post.lang)
            wanted = lang in languages or linked.post.network == FILINGS
            return Linked(linked.post, linked.links, lang) if wanted else None

        posts = [linked.post for linked in work.posts]
        return Work(_kept(posts, _each("language", check, work.posts), work.tally, "language"), work.tally)

    def sentiment(self, work: Work) -> Opinions:
        """What each post says of each of its companies."""
        model = self.model
        return _each(
            "sentiment", lambda linked: author_views(model, linked.post, linked.lang, linked.links), work.posts
        )

    def retweets(self, work: Work) -> Reaches:
        return _each("retweets", lambda linked: retweet_reach(linked.post.retweets), work.posts)

    def followers(self, work: Work) -> Reaches:
        return _each("followers", lambda linked: self._follower_reach(linked.post), work.posts)

    def topics(self, work: Work) -> Subjects:
        """Each post's terms and events."""
        return _each("topics", lambda linked: self._subject(linked.post, linked.lang, linked.links), work.posts)

    def combine(
        self, work: Work, opinions: Opinions, retweets: Reaches, followers: Reaches, subjects: Subjects
    ) -> ScoredBatch:
        """Joins the branches into rows."""
        parts = zip(work.posts, opinions, retweets, followers, subjects, strict=True)
        scored = _each("combine", self._scored, parts)
        return ScoredBatch(_kept([linked.post for linked in work.posts], scored, work.tally), work.tally)

    def process(self, batch: Batch) -> ScoredBatch:
        """All the steps, one after another."""
        work = self.language(self.tickers(batch))
        return self.combine(work, self.sentiment(work), self.retweets(work), self.followers(work), self.topics(work))

    def score(self, post: Post) -> ScoredPost:
        """One post in full. Unlike a stream, this also reads a post that is dropped."""
        links = self.linker.link_post(post)
        lang = self.detector.detect(post.text, post.lang)
        wanted = lang in self.settings.languages or post.network == FILINGS
        dropped = "no-company" if not links else None if wanted else "language"
        overall = author_view(self.model, post, lang, links)
        subject = self._subject(post, lang, links)
        mentions: list[Mention] = []
        if not dropped:
            reaches = retweet_reach(post.retweets), self._follower_reach(post)
            mentions = self._mentions(links, author_views(self.model, post, lang, links), *reaches, subject)
        whole = overall.sentiment, overall.label, subject.event
        return ScoredPost(post.id, post.created_at, lang, dropped, *whole, tuple(mentions), subject.kind, overall.words)

    def line(self, post: Post) -> ScoredPost:
        """`score`, for one of many posts: one that makes a step raise is reported, and given as dropped."""
        (result,) = _each("score", self.score, [post])
        if not isinstance(result, Failure):
            return result
        log.warning("The post %s made a step fail: %s", post.id, result.reason)
        return ScoredPost(post.id, post.created_at, "und", DEAD_LETTER, 0.0, "neutral", None, ())

    def _follower_reach(self, post: Post) -> float:
        is_outlet = post.followers is None and post.network == NEWS
        followers = self.settings.outlet_followers if is_outlet else post.followers
        return follower_reach(followers, self.settings.typical_followers)

    def _subject(self, post: Post, lang: str, links: Sequence[Link]) -> Subject:
        subject = self.reader.read(post, lang, links)
        if post.event is None or not self.settings.events:
            return subject
        return replace(subject, event=post.event, events=(post.event,) * len(links))

    def _mentions(
        self, links: Sequence[Link], opinions: Sequence[Opinion], retweet: float, follower: float, subject: Subject
    ) -> list[Mention]:
        events = subject.events or [None] * len(links)
        return [
            mention(link, opinion, retweet, follower, event, self.settings)
            for link, opinion, event in zip(links, opinions, events, strict=True)
        ]

    def _scored(self, parts: tuple[Any, ...]) -> StorablePost | Failure:
        for part in parts:
            if type(part) is Failure:
                return part
        linked, opinions, retweet, follower, subject = parts
        mentions = self._mentions(linked.links, opinions, retweet, follower, subject)
        return prepared(linked.post, linked.links, mentions, subject.kind, subject.terms, self.settings)


def _each(step: str, function: Callable[[Any], T], items: Iterable[Any]) -> list[T | Failure]:
    results: list[T | Failure] = []
    for item in items:
        try:
            results.append(function(item))
        except MemoryError:
            raise  # The machine's fault, not the post's.
        except Exception as error:
            results.append(Failure(step, ascii(error)[:200]))
    return results


def _kept(posts: Sequence[Post], results: Sequence[T | Failure | None], tally: Tally, reason: str = "") -> list[T]:
    """The results that go on. The tally takes the rest: None as dropped for `reason`, a failure as a dead letter."""
    kept: list[T] = []
    dropped = Counter(tally.dropped)
    for post, result in zip(posts, results, strict=True):
        if result is None:
            dropped[reason] += 1
        elif isinstance(result, Failure):
            tally.dead.append(DeadLetter(post.id, post.created_at, result.step, result.reason))
        else:
            kept.append(result)
    tally.dropped = dict(dropped)
    return kept
