"""The small part of a company's state that is stored whole with each commit."""

from hashlib import blake2b

import msgspec
from msgspec import Struct

from tickerstorm.signals.baseline import Figures
from tickerstorm.signals.timeline import Unsettled
from tickerstorm.state.records import decoded
from tickerstorm.times import HOUR_MS

NEVER_MS = -(1 << 47)
"""Before any post."""


class Fired(Struct, gc=False, array_like=True):
    """When an alert rule last fired, and whether its figure has yet to come back."""

    at_ms: int
    active: bool


class Scoring(Struct, frozen=True, array_like=True):
    """The time after which one model, with one set of weights, has scored a company."""

    after_ms: int
    scorer: str
    half_life_s: int

    @property
    def since_hour(self) -> int:
        """The first hour that it alone has scored."""
        return self.after_ms // HOUR_MS + 1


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
    unsettled: Unsettled | None = None
    tail: int = 0
    """How many rows the company's tail has."""


_record = msgspec.json.Decoder(CompanyRecord)


def company_record_in(data: bytes | None) -> CompanyRecord:
    return decoded(_record, data) if data else CompanyRecord()


def digest(scorer: str) -> str:
    """What rows and records hold of the text that names a model and its weights."""
    return blake2b(scorer.encode(), digest_size=3).hexdigest()
