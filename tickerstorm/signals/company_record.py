"""The small part of a company's state that is stored whole with each commit."""

from hashlib import blake2b

import msgspec
from msgspec import Struct

from tickerstorm.records import Label
from tickerstorm.signals.baseline import Figures, Scoring
from tickerstorm.signals.timeline import Unsettled
from tickerstorm.state.records import decoded

NEVER_MS = -(1 << 47)
"""Before any post."""


class Fired(Struct, gc=False, array_like=True):
    """When an alert rule last fired, and whether its figure has yet to come back."""

    at_ms: int
    active: bool


class Alerted(Struct, frozen=True, gc=False, array_like=True):
    """What a recent alert told of."""

    at_ms: int
    figure: str
    sign: Label
    event: str | None
    story: str
    time_ms: int
    post_id: str
    """With `time_ms`, of the row that stood for the story."""


class CompanyRecord(Struct, omit_defaults=True):
    scorings: list[Scoring] = []
    seq: int = 0
    mentions: int = 0
    as_of_ms: int = NEVER_MS
    counted: int = 0
    counted_ms: int = NEVER_MS
    """With `counted`, the same for the posts that count towards the score."""
    consumer_mentions: int = 0
    consumer_ms: int = NEVER_MS
    consumer_score: float | None = None
    figures: Figures = Figures()
    authors: int = 0
    fired: dict[str, Fired] = {}
    alerted: list[Alerted] = []
    unsettled: Unsettled | None = None
    tail: int = 0
    """How many rows the company's tail has."""


_record = msgspec.json.Decoder(CompanyRecord)


def company_record_in(data: bytes | None) -> CompanyRecord:
    return decoded(_record, data) if data else CompanyRecord()


def digest(scorer: str) -> str:
    """What rows and records hold of the text that names a model and its weights."""
    return blake2b(scorer.encode(), digest_size=3).hexdigest()
