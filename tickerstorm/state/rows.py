"""A mention as a store holds it. Changing how it is encoded changes `FORMAT`."""

from msgspec import Struct

from tickerstorm.records import FILINGS, Kind, Label, Network, Via

FULL_WEIGHT = 1_000_000
"""Weights are kept in millionths, so that their sums are exact in any order."""

_FULL_SQUARED = FULL_WEIGHT**2


class Details(Struct, frozen=True, gc=False, array_like=True, omit_defaults=True):
    """The particulars of a headline."""

    names: tuple[int, ...] = ()
    brokers: tuple[int, ...] = ()
    """With `names`, as hashes."""
    prices: tuple[float, ...] = ()
    sums: tuple[float, ...] = ()
    counts: tuple[float, ...] = ()


class Row(Struct, gc=False, array_like=True, omit_defaults=True):
    """One company in one post."""

    post_id: str
    time_ms: int
    author: str | None
    fingerprint: str
    original_id: str | None
    network: Network
    via: Via
    label: Label
    sentiment: float
    retweet: float
    follower: float
    score: float
    event: str | None
    base_weight: int
    """What the post weighs by its own text."""
    kind: Kind = "market"
    kind_weight: int = FULL_WEIGHT
    """What a post of its kind weighs in the figures. A post with none does not count."""
    audience: int = FULL_WEIGHT
    """How much its author adds to a story by repeating it, which is less for a small account."""
    sketch: bytes = b""
    """What near-copies are recognised by."""
    term_hashes: bytes = b""
    url: str | None = None

    # Its shard's owner fills in the rest.
    story: str = ""
    spam_weight: int = 0
    """What it weighs after the posts before it, whatever its kind."""
    volume: int = 0
    """What it adds to `buzz`, whatever its kind."""
    scorer: str = ""
    """A digest of the model and weights that scored it."""

    # From format 3 on. An earlier row has no impact, and weighs as it did.
    impact: float | None = None
    impact_weight: int = FULL_WEIGHT
    """What its impact multiplies its weight by. A person's post has no more than the full weight."""
    is_notice: bool = False
    """Whether it is a bare filing or halt, which is news though it takes no part in the score."""
    is_bare: bool = False
    """Whether it is a person's post of next to no words, which tells no story though its copies are weighed down."""
    details: Details | None = None
    """Only for an outlet's item that is news."""

    @property
    def counts(self) -> bool:
        return self.kind_weight > 0

    @property
    def is_news(self) -> bool:
        """Whether it is in a story."""
        return self.kind_weight > 0 or self.is_notice or (self.impact is None and self.network == FILINGS)

    @property
    def weight(self) -> int:
        """What it weighs in the score."""
        return self.spam_weight * self.kind_weight * self.impact_weight // _FULL_SQUARED

    @property
    def text_id(self) -> str:
        return self.original_id or self.post_id


class Entry(Struct, gc=False, array_like=True):
    """A row on its way to the store, with the terms of its post, which are not kept with it."""

    row: Row
    terms: tuple[str, ...] = ()
    fresh: bool | None = None
    """See `Post.fresh`."""
    word_hashes: bytes = b""
    """What the index finds its post by."""
