"""The typed records that travel between sources, steps, stores and readers."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Label = Literal["positive", "neutral", "negative"]
Via = Literal["cashtag", "name", "product"]
Mode = Literal["live", "replay", "demo"]
Kind = Literal["market", "business", "consumer", "advert"]
Network = str
"""The source that a post came from: `x`, `bluesky`, `news`, `edgar`, `plain`, `demo`, or a name of the user's own."""


NEWS: Network = "news"
FILINGS: Network = "edgar"
HALTS: Network = "halts"
TICKERTICK: Network = "tickertick"
FORUMS: Network = "forum"
"""A person's post that a feed or a news service lists."""

OUTLETS = frozenset({NEWS, FILINGS, HALTS, TICKERTICK})
"""The sources that are trusted, so that one item can alert. An item's first line is its headline."""

EVENTS = (
    *("earnings", "financials", "guidance", "analyst", "credit", "merger", "agreement", "financing", "dividend"),
    *("bankruptcy", "delisting", "ipo", "approval", "trial", "legal", "personnel", "layoffs", "product", "recall"),
    *("outage", "activist", "ownership", "move"),
)
"""The kinds of event that are read from a text."""

NOTICE_EVENTS = ("halt", "resumption", "restatement", "cyberattack", "impairment", "auditor", "vote", "filing")
"""The further kinds that only a filing or a halt reports."""

OPINION_IMPACT, NEWS_IMPACT, DECISIVE_IMPACT = 0.05, 0.35, 1.0
"""The landmarks of `impact`. Filler is near 0."""

MIN_NEWS_IMPACT, MIN_DECISIVE_IMPACT = 0.2, 0.6
"""The impacts from which a mention is taken for news, and for decisive news."""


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
    quote_at: int | None = None
    """For a post that quotes another, the offset in `text` at which the author's comment ends and the quote begins."""
    companies: tuple[str, ...] = ()
    """The companies that the source itself names, such as `AAPL`, `Paris:IPS`, an ISIN or `CIK:320193`."""
    event: str | None = None
    """The kind of event that the source itself reports, as a filing does."""
    url: str | None = None
    """Where the post is on the web, if its id does not tell."""
    impact: float | None = None
    """How much a notice matters, from 0 to 1, by its source."""
    fresh: bool | None = None
    """True if a source has just found it, whatever its date, False for a first run's backlog. Else the date says."""

    @property
    def is_notice(self) -> bool:
        """Whether it is a bare filing or halt. Such a text is ours and has no opinion, but it is news."""
        return self.event is not None and self.network in (FILINGS, HALTS)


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
    impact: float = OPINION_IMPACT
    """How much it matters for the company, from 0 for filler to 1 for decisive news."""
    counts: bool = True
    """Whether it takes part in the company's score."""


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
    kind: Kind = "market"
    words: tuple[Word, ...] = ()
    """The words behind the whole post's `sentiment`."""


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


class Update(Struct, frozen=True, kw_only=True, gc=False):
    """A company's whole state. `seq` rises by exactly one per company within an `epoch`."""

    v: int = 1
    mode: Mode
    company: str
    name: str
    score: float
    mentions: int
    as_of: datetime
    epoch: str
    seq: int
    positive: int
    neutral: int
    negative: int
    authors: int
    change: float | None
    z: float | None
    buzz: float | None
    provisional: bool
    thin: bool
    stale_at: datetime
    uncounted: int = 0
    """How many of `mentions` take no part in the score, such as adverts and filings."""
    consumer_score: float | None = None
    consumer_mentions: int = 0
    evidence: float | None = None
    """The weight behind the score, after recency."""


class Alert(Struct, frozen=True, kw_only=True):
    """A rule that fired for a company, or trouble with a source, in which case there is no company."""

    v: int = 1
    id: str
    mode: Mode
    at: datetime
    rule: str
    reason: str
    company: str | None = None
    name: str | None = None
    figure: str | None = None
    """The figure that passed `threshold`, and is now at `value`."""
    value: float | None = None
    threshold: float | None = None
    score: float | None = None
    change: float | None = None
    z: float | None = None
    buzz: float | None = None
    evidence: float | None = None
    """The mentions in the recent window, after spam weights."""
    posts: tuple[str, ...] = ()
    """The ids of the posts that did most to cause it."""
    topics: tuple[str, ...] = ()
    event: str | None = None
    story: str | None = None
    """The id of the story that did most to cause it."""
    sign: Label | None = None
    impact: float | None = None
    url: str | None = None
    """With `sign` and `impact`, of that story's most telling post."""
    seen_at: datetime | None = None
    """When a live run first saw the cause. It is null for backlog and replays, of which nobody is sent word."""


class Event(Struct, frozen=True, kw_only=True):
    """One happening that several posts tell of."""

    v: int = 1
    id: str
    mode: Mode
    company: str
    name: str
    event: str
    first_seen: datetime
    last_seen: datetime
    mentions: int
    posts: tuple[str, ...] = ()
    sign: Label | None = None
    impact: float | None = None
    url: str | None = None
    """With `sign` and `impact`, of its most telling post."""


class Heartbeat(Struct, frozen=True, kw_only=True):
    """A sign of life from one source. The counts are the whole store's."""

    v: int = 1
    mode: Mode
    epoch: str
    at: datetime
    source: SourceHealth
    posts_in: int
    scored: int
    dropped: dict[str, int]
    malformed: int
    dead_letters: int
    lag_s: float
    """How long the oldest batch that was read and is not yet committed has waited."""
    newest_post_at: datetime | None
    scorer: str
    """The model and weights in use."""


class DeadLetter(Struct, frozen=True):
    """A post that made a step raise."""

    id: str
    created_at: datetime
    step: str
    reason: str


class Gap(Struct, frozen=True):
    """Tells a subscriber that it missed messages. After a gap in `updates`, every company's newest one follows."""

    stream: str
    reason: Literal["trimmed", "new-store"]


class Bar(Struct, frozen=True, gc=False):
    """A company's mentions in one minute, hour or day. `score` is the weighted mean of those that count, or 0."""

    company: str
    start: datetime
    score: float
    mentions: int
    positive: int
    neutral: int
    negative: int
    weight: float
    consumer_score: float | None = None
    consumer_mentions: int = 0
