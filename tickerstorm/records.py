"""The typed records that travel between sources, steps, stores and readers."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Label = Literal["positive", "neutral", "negative"]
Via = Literal["cashtag", "name", "product"]
Mode = Literal["live", "replay", "demo"]
Network = Literal["x", "bluesky", "plain", "demo"]


class Post(Struct, frozen=True, gc=False, omit_defaults=True):
    """A post as its source completed it. A retweet has the original's text and retweet count, and its own author."""

    id: str
    text: str
    created_at: datetime
    """Always in UTC."""
    lang: str | None = None
    """The language that the source claims."""
    author: str | None = None
    followers: int | None = None
    retweets: int | None = None
    original_id: str | None = None
    """The post that this one retweets."""
    network: Network = "plain"


class Link(Struct, frozen=True, gc=False, array_like=True):
    """A company found in a text, with the start and end offsets of each place that names it."""

    company: str
    via: Via
    spans: tuple[tuple[int, int], ...]


class Word(Struct, frozen=True, gc=False):
    """A word's or phrase's share of a sentiment. `text[at : at + len(word)]` is the word."""

    word: str
    at: int
    value: float


class Opinion(Struct, frozen=True, gc=False, array_like=True):
    """What a text says of one company, or overall. The words' values add up to the sentiment, -1 to 1."""

    sentiment: float
    label: Label
    words: tuple[Word, ...] = ()


class Mention(Struct, frozen=True, gc=False):
    """One company in one post, with the parts of its score."""

    company: str
    via: Via
    sentiment: float
    label: Label
    retweet: float
    follower: float
    score: float
    words: tuple[Word, ...]
    event: str | None = None


class ScoredPost(Struct, frozen=True, gc=False):
    """A line of `tickerstorm score`. A dropped post has no mentions."""

    id: str
    created_at: datetime
    lang: str
    dropped: str | None
    sentiment: float
    label: Label
    event: str | None
    mentions: tuple[Mention, ...]


class Batch(Struct, frozen=True):
    """What a source read in one go. Every input is in `posts`, `deleted` or `dropped`."""

    posts: list[Post] = []
    deleted: list[str] = []
    """The ids of posts whose authors removed them."""
    dropped: dict[str, int] = {}
    """Inputs that the source left out, by reason: `malformed`, `future`, `not-a-post`, `no-company` and so on."""
    hours: list[int] = []
    """Hours since 1970 in which the source saw inputs that it left out, so that they don't look like an outage."""
    position: str | None = None
    """Where to resume once this batch and all before it are committed."""


class SourceHealth(Struct, frozen=True):
    """How a source is doing. `detail` gives the cause and the cure of any state but `running`, and never a secret."""

    name: str
    state: Literal["starting", "running", "reconnecting", "budget-spent", "failed", "finished"]
    detail: str = ""
    figures: dict[str, float] = {}
    """The source's own figures, such as `posts_today` and `cost_today_usd`, or `progress` from 0 to 1 for a file."""
