"""The state of a store and its sources, as `status` and the screens show it."""

from collections import Counter
from datetime import UTC, datetime

from msgspec import Struct

from tickerstorm.errors import TickerstormError
from tickerstorm.queries.receivers import ReceiverState, receiver_states
from tickerstorm.records import Heartbeat, Mode
from tickerstorm.signals.ranking import reader_now
from tickerstorm.state.records import UNKNOWN_CASHTAGS
from tickerstorm.store import Store

SILENT_AFTER_S = 15
STUCK_AFTER_S = 120
RETIRED_AFTER_S = 24 * 3600
"""A live source that has been silent for this much longer than another was switched off."""


class SourceStatus(Struct, frozen=True):
    """`state` is the source's own, or `silent` if its heartbeat has stopped, or `stuck` if its posts go uncommitted."""

    name: str
    state: str
    ok: bool
    detail: str
    lag_s: float
    heartbeat_age_s: float
    figures: dict[str, float]


class Status(Struct, frozen=True, kw_only=True):
    """`now` is the clock's time for a live store, else that of its newest post: compare `stale_at` with it."""

    store_problem: str | None = None
    mode: Mode | None = None
    epoch: str | None = None
    now: datetime | None = None
    sources: tuple[SourceStatus, ...] = ()
    counts: dict[str, int] = {}
    receivers: tuple[ReceiverState, ...] = ()


def read_status(store: Store) -> Status:
    """Never raises: a store that is away is a status too."""
    try:
        header, beats, counts = store.header(), store.heartbeats(), store.counts()
        receivers = tuple(receiver_states(store))
    except TickerstormError as error:
        return Status(store_problem=str(error))
    if header is None:
        return Status()
    # A beat from a time when the clock was set forward is no newer than those that come now.
    beats = sorted(beats, key=_age_s)
    current = beats[:1] + [
        beat for beat in beats[1:] if beat.mode == "live" and _age_s(beat) - _age_s(beats[0]) < RETIRED_AFTER_S
    ]
    return Status(
        mode=header.mode,
        epoch=header.epoch,
        now=reader_now(header) if header.mode == "live" or header.newest_ms else None,
        sources=tuple(_source(beat) for beat in sorted(current, key=lambda beat: beat.source.name)),
        counts=counts,
        receivers=receivers,
    )


def unknown_cashtags(store: Store, limit: int = 10) -> dict[str, int]:
    """The cashtags of the last week that name no company that we know, the most frequent first, with their posts."""
    posts: Counter[str] = Counter()
    for name, n in sorted(store.counters(UNKNOWN_CASHTAGS).items()):
        posts[name.partition(" ")[2]] += n
    return dict(posts.most_common(limit))


def _age_s(beat: Heartbeat) -> float:
    """A running source beats by the clock as it is now, so a beat that lies ahead came before it was set back."""
    return abs((datetime.now(UTC) - beat.at).total_seconds())


def _source(beat: Heartbeat) -> SourceStatus:
    source, age_s = beat.source, _age_s(beat)
    state: str = source.state
    detail = source.detail
    if state not in ("finished", "failed"):
        if age_s > SILENT_AFTER_S:
            state, detail = "silent", "Its heartbeat has stopped: check that `tickerstorm run` or the topology is up."
            if beat.at > datetime.now(UTC):
                detail += " Its last one is dated ahead, so check the clocks too."
        elif beat.lag_s > STUCK_AFTER_S:
            state, detail = "stuck", "Its posts are not being committed: see the workers' logs."
    ok = state in ("starting", "running", "finished")
    return SourceStatus(source.name, state, ok, detail, beat.lag_s, round(age_s, 1), source.figures)
