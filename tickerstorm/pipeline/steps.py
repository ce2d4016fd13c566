"""The steps, each over a batch, in the order that both engines run them.

    tickers - language - relevance -+- sentiment -+- combine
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

from tickerstorm.commit.batch import DEAD_LETTER, ScoredBatch, StorablePost, Tally
from tickerstorm.companies import Linker
from tickerstorm.companies.loading import Added
from tickerstorm.pipeline.rows import prepared
from tickerstorm.records import OUTLETS, Batch, DeadLetter, Link, Mention, Post, ScoredPost
from tickerstorm.scoring.combine import score_parts
from tickerstorm.scoring.reach import follower_reach, retweet_reach
from tickerstorm.settings import Settings
from tickerstorm.text.language import LanguageDetector
from tickerstorm.text.reading import Reader, Reading
from tickerstorm.text.relevance import MAX_COMPANIES, Relevance, RelevanceReader
from tickerstorm.text.sentiment_model import SentimentModel
from tickerstorm.text.topics.terms import terms, words
from tickerstorm.text.topics.vocabulary import load_vocabulary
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
    """A post with its companies, and with its language and relevance once those steps have run."""

    post: Post
    links: list[Link]
    lang: str = ""
    relevance: Relevance = Relevance()


class Work(Struct):
    """A batch between steps."""

    posts: list[Linked]
    tally: Tally


# What each branch gives, in the order of the batch's posts.
Readings = list[list[Reading] | Failure]
Reaches = list[float | Failure]
Terms = list[tuple[str, ...] | Failure]


class Steps:
    """Loads a model only when its step first runs, so that each bolt holds just its own."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._added: Added = ()

    def find_also(self, added: Added) -> None:
        """From the next batch on, also links the companies that the user has added to the store."""
        if added != self._added:
            self._added = added
            self.__dict__.pop("linker", None)

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.settings, self._added)

    @cached_property
    def detector(self) -> LanguageDetector:
        return LanguageDetector(self.settings)

    @cached_property
    def relevance_reader(self) -> RelevanceReader:
        # Only alerts use the user's noise words and synonyms, but a fault in those is best reported at the start.
        if self.settings.topics:
            load_vocabulary(self.settings)
        return RelevanceReader(self.settings)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.settings)

    @property
    def model(self) -> SentimentModel:
        return self.reader.models.usual

    def loaded(self) -> Self:
        """Loads every step now, so that a wrong setting is not taken for a bad post."""
        _ = self.linker, self.detector, self.relevance_reader, self.reader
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
            wanted = lang in languages or linked.post.is_notice
            return Linked(linked.post, linked.links, lang) if wanted else None

        posts = [linked.post for linked in work.posts]
        return Work(_kept(posts, _each("language", check, work.posts), work.tally, "language"), work.tally)

    def relevance(self, work: Work) -> Work:
        """Decides what counts and what may be news, so that the branches do no more than a post is worth."""
        read = self.relevance_reader.read

        def judge(linked: Linked) -> Linked:
            return Linked(linked.post, linked.links, linked.lang, read(linked.post, linked.lang, linked.links))

        posts = [linked.post for linked in work.posts]
        return Work(_kept(posts, _each("relevance", judge, work.posts), work.tally), work.tally)

    def sentiment(self, work: Work) -> Readings:
        """What each post says of each of its companies."""
        about = self.reader.about
        return _each("sentiment", lambda each: about(each.post, each.lang, each.links, each.relevance), work.posts)

    def retweets(self, work: Work) -> Reaches:
        return _each("retweets", lambda linked: retweet_reach(linked.post.retweets), work.posts)

    def followers(self, work: Work) -> Reaches:
        return _each("followers", lambda linked: self._follower_reach(linked.post), work.posts)

    def topics(self, work: Work) -> Terms:
        return _each("topics", self._terms, work.posts)

    def combine(
        self, work: Work, readings: Readings, retweets: Reaches, followers: Reaches, topics: Terms
    ) -> ScoredBatch:
        """Joins the branches into rows."""
        parts = zip(work.posts, readings, retweets, followers, topics, strict=True)
        scored = _each("combine", self._storable, parts)
        return ScoredBatch(_kept([linked.post for linked in work.posts], scored, work.tally), work.tally)

    def process(self, batch: Batch) -> ScoredBatch:
        """All the steps, one after another."""
        work = self.relevance(self.language(self.tickers(batch)))
        return self.combine(work, self.sentiment(work), self.retweets(work), self.followers(work), self.topics(work))

    def score(self, post: Post) -> ScoredPost:
        """One post in full. Unlike a stream, this also reads a post that is dropped."""
        links = self.linker.link_post(post)
        lang = self.detector.detect(post.text, post.lang)
        wanted = lang in self.settings.languages or post.is_notice
        dropped = "no-company" if not links else None if wanted else "language"
        relevance = self.relevance_reader.read(post, lang, links)
        overall = self.reader.overall(post, lang, links, relevance)
        mentions: list[Mention] = []
        if not dropped:
            reaches = retweet_reach(post.retweets), self._follower_reach(post)
            mentions = self._mentions(links, self.reader.about(post, lang, links, relevance), *reaches)
        whole = overall.sentiment, overall.label, self._event(post, links, mentions)
        return ScoredPost(
            post.id, post.created_at, lang, dropped, *whole, tuple(mentions), relevance.kind, overall.words
        )

    def line(self, post: Post) -> ScoredPost:
        """`score`, for one of many posts: one that makes a step raise is reported, and given as dropped."""
        (result,) = _each("score", self.score, [post])
        if not isinstance(result, Failure):
            return result
        log.warning("The post %s made a step fail: %s", post.id, result.reason)
        return ScoredPost(post.id, post.created_at, "und", DEAD_LETTER, 0.0, "neutral", None, ())

    def _follower_reach(self, post: Post) -> float:
        is_outlet = post.followers is None and post.network in OUTLETS
        followers = self.settings.outlet_followers if is_outlet else post.followers
        return follower_reach(followers, self.settings.typical_followers)

    def _terms(self, linked: Linked) -> tuple[str, ...]:
        post, links = linked.post, linked.links
        is_retweet = post.original_id or post.text.startswith("RT @")
        if not self.settings.topics or is_retweet or len(links) > MAX_COMPANIES or not linked.relevance.may_count():
            return ()
        return terms(words(post.text, linked.lang), linked.lang, [link.company for link in links])

    def _event(self, post: Post, links: Sequence[Link], mentions: Sequence[Mention]) -> str | None:
        """A post's event is that of its weightiest mention, unless it tells of a company that is not linked."""
        if not self.settings.events:
            return None
        told = [each for each in mentions if each.event]
        if told or (mentions and post.network in OUTLETS):
            return max(told or mentions, key=lambda each: each.impact).event
        return post.event or self.relevance_reader.event(post, links)

    def _mentions(
        self, links: Sequence[Link], readings: Sequence[Reading], retweet: float, follower: float
    ) -> list[Mention]:
        mentions = []
        for link, reading in zip(links, readings, strict=True):
            opinion, worth = reading.opinion, reading.worth
            said = opinion.sentiment, opinion.label, *score_parts(opinion.sentiment, retweet, follower, self.settings)
            event = worth.event if self.settings.events else None
            mentions.append(Mention(link.company, link.via, *said, opinion.words, event, worth.impact, worth.counts))
        return mentions

    def _storable(self, parts: tuple[Any, ...]) -> StorablePost | Failure:
        for part in parts:
            if type(part) is Failure:
                return part
        linked, readings, retweet, follower, found = parts
        mentions = self._mentions(linked.links, readings, retweet, follower)
        return prepared(linked.post, linked.links, mentions, linked.relevance.kind, found, self.settings)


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
