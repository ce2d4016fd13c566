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
from zlib import crc32

import msgspec
from msgspec import Struct

from tickerstorm.companies import Linker
from tickerstorm.records import Batch, DeadLetter, Link, Mention, Opinion, Post, ScoredPost
from tickerstorm.scoring.combine import mention
from tickerstorm.scoring.reach import follower_reach, retweet_reach
from tickerstorm.scoring.spam import fingerprint, text_weight
from tickerstorm.settings import Settings
from tickerstorm.state import FULL_WEIGHT, Entry, Row, Text
from tickerstorm.text.language import LanguageDetector
from tickerstorm.text.model import SentimentModel, load_model
from tickerstorm.text.subject import Subject, SubjectReader
from tickerstorm.times import HOUR_MS, to_ms

log = logging.getLogger(__name__)

T = TypeVar("T")

DEAD_LETTER = "dead-letter"

GC_THRESHOLD = 500_000
"""For a process that runs steps. A batch is many small objects with no cycles, which the collector would only walk."""

_encode = msgspec.json.Encoder().encode


class Failure(Struct, frozen=True, tag=True):
    """Stands in a step's results for a post that made it raise."""

    step: str
    reason: str


class Tally(Struct):
    """What became of a batch's inputs that are no longer in it, and the time that they all covered."""

    dropped: dict[str, int]
    dead: list[DeadLetter]
    deleted: list[str]
    hours: list[int]
    newest_ms: int


class Linked(Struct, frozen=True, gc=False, array_like=True):
    """A post with its companies, and with its language once that step has run."""

    post: Post
    links: list[Link]
    lang: str = ""


class Work(Struct):
    """A batch between steps."""

    posts: list[Linked]
    tally: Tally


class Scored(Struct, frozen=True, gc=False, array_like=True):
    """A post as the store needs it."""

    checksum: int
    """Tells one version of a post's text from another."""
    text: str
    """An encoded `Text`."""
    entries: dict[str, Entry]


class ScoredBatch(Struct):
    posts: list[Scored]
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
        """Keeps the posts that name a company."""
        times = [to_ms(post.created_at) for post in batch.posts]
        hours = sorted({time_ms // HOUR_MS for time_ms in times}.union(batch.hours))
        newest_ms = max([*times, *(hour * HOUR_MS for hour in hours[-1:])], default=0)
        tally = Tally(dict(batch.dropped), [], batch.deleted, hours, newest_ms)
        link = self.linker.link

        def find(post: Post) -> Linked | None:
            return Linked(post, links) if (links := link(post.text)) else None

        return Work(_kept(batch.posts, _each("tickers", find, batch.posts), tally, "no-company"), tally)

    def language(self, work: Work) -> Work:
        """Keeps the posts in the languages that are wanted."""
        detect, languages = self.detector.detect, self.settings.languages

        def check(linked: Linked) -> Linked | None:
            lang = detect(linked.post.text, linked.post.lang)
            return Linked(linked.post, linked.links, lang) if lang in languages else None

        posts = [linked.post for linked in work.posts]
        return Work(_kept(posts, _each("language", check, work.posts), work.tally, "language"), work.tally)

    def sentiment(self, work: Work) -> Opinions:
        """What each post says of each of its companies."""
        about = self.model.about
        return _each("sentiment", lambda linked: about(linked.post.text, linked.lang, linked.links), work.posts)

    def retweets(self, work: Work) -> Reaches:
        return _each("retweets", lambda linked: retweet_reach(linked.post.retweets), work.posts)

    def followers(self, work: Work) -> Reaches:
        typical = self.settings.typical_followers
        return _each("followers", lambda linked: follower_reach(linked.post.followers, typical), work.posts)

    def topics(self, work: Work) -> Subjects:
        """Each post's terms and events."""
        read = self.reader.read
        return _each("topics", lambda linked: read(linked.post, linked.lang, linked.links), work.posts)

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
        links = self.linker.link(post.text)
        lang = self.detector.detect(post.text, post.lang)
        dropped = "no-company" if not links else "language" if lang not in self.settings.languages else None
        overall = self.model.overall(post.text, lang, links)
        subject = self.reader.read(post, lang, links)
        mentions: list[Mention] = []
        if not dropped:
            reaches = retweet_reach(post.retweets), follower_reach(post.followers, self.settings.typical_followers)
            mentions = self._mentions(links, self.model.about(post.text, lang, links), *reaches, subject)
        return ScoredPost(
            post.id, post.created_at, lang, dropped, overall.sentiment, overall.label, subject.event, tuple(mentions)
        )

    def line(self, post: Post) -> ScoredPost:
        """`score`, for one of many posts: one that makes a step raise is reported, and given as dropped."""
        (result,) = _each("score", self.score, [post])
        if not isinstance(result, Failure):
            return result
        log.warning("The post %s made a step fail: %s", post.id, result.reason)
        return ScoredPost(post.id, post.created_at, "und", DEAD_LETTER, 0.0, "neutral", None, ())

    def _mentions(
        self, links: Sequence[Link], opinions: Sequence[Opinion], retweet: float, follower: float, subject: Subject
    ) -> list[Mention]:
        events = subject.events or [None] * len(links)
        return [
            mention(link, opinion, retweet, follower, event, self.settings)
            for link, opinion, event in zip(links, opinions, events, strict=True)
        ]

    def _scored(self, parts: tuple[Any, ...]) -> Scored | Failure:
        for part in parts:
            if type(part) is Failure:
                return part
        linked, opinions, retweet, follower, subject = parts
        post: Post = linked.post
        weight = text_weight(post.text, linked.links) if self.settings.spam_weights else 1.0
        weight = max(1, round(weight * FULL_WEIGHT))
        origin = post.id, to_ms(post.created_at), post.author, fingerprint(post.text), post.original_id, post.network
        entries, words = {}, {}
        for m in self._mentions(linked.links, opinions, retweet, follower, subject):
            row = Row(*origin, m.via, m.label, m.sentiment, m.retweet, m.follower, m.score, m.event, weight, weight)
            entries[m.company] = Entry(row, subject.terms)
            if m.words:
                words[m.company] = m.words
        return Scored(crc32(post.text.encode()), _encode(Text(post.text, words)).decode(), entries)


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
