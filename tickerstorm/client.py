"""Follows a store's messages through idle periods, outages and restarts."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from tickerstorm.errors import StoreUnavailable
from tickerstorm.records import Alert, Event, Gap, Update
from tickerstorm.settings import Settings
from tickerstorm.state.records import Stream, decoded
from tickerstorm.store import Store, open_store
from tickerstorm.store.base import START

log = logging.getLogger(__name__)

Message = Update | Alert | Event | Gap

_DECODERS: dict[Stream, msgspec.json.Decoder[Any]] = {
    "updates": msgspec.json.Decoder(Update),
    "alerts": msgspec.json.Decoder(Alert),
    "events": msgspec.json.Decoder(Event),
}
_PAGE = 1000
_RETRY_S = 0.5


class Feed:
    """Gives each company's newest update, and from then on every update, alert and event, once each.

    It reads the streams rather than the channels, so nothing is missed while it is away, up to the streams' caps.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._epoch: str | None = None
        self._cursors: dict[Stream, str] = {}
        self._seqs: dict[str, tuple[str, int]] = {}
        self._ready: list[Message] = []
        self._behind = False

    def poll(self, wait_s: float) -> list[Message]:
        """What is new, waiting up to `wait_s` for it. After `StoreUnavailable`, call it again: nothing is lost."""
        if self._cursors and not self._behind and not self._ready:
            self._store.wait(self._cursors, wait_s)
        self._behind = True
        # The streams are the same in every format, so a subscriber migrates nothing.
        epoch = self._store.header_fields().get("epoch")
        if not self._cursors:
            cursors = {stream: self._end(stream) for stream in _DECODERS}
            self._reload()
            self._cursors = cursors
        elif self._epoch not in (None, epoch):
            self._begin_epoch()
        self._epoch = epoch
        self._behind = max([self._read(stream) for stream in _DECODERS]) == _PAGE
        ready, self._ready = self._ready, []
        return ready

    def _begin_epoch(self) -> None:
        """The store may be a new one, or the old one with something lost."""
        end = self._end("updates")
        others: dict[Stream, str] = {stream: cursor for stream, cursor in self._cursors.items() if stream != "updates"}
        cursors: dict[Stream, str] = {
            stream: START if self._store.read(stream, cursor, 1) is None else cursor
            for stream, cursor in others.items()
        }
        self._reload(Gap("updates", "new-store"))
        self._cursors = {"updates": end, **cursors}

    def _read(self, stream: Stream) -> int:
        found = self._store.read(stream, self._cursors[stream], _PAGE)
        if found is None:
            self._mind_gap(stream)
            return _PAGE
        for cursor, data in found:
            message = decoded(_DECODERS[stream], data)
            if isinstance(message, Update):
                epoch, seen = self._seqs.get(message.company, (message.epoch, 0))
                if epoch != message.epoch:
                    # A company goes on from wherever the new epoch finds it.
                    seen = message.seq - 1 if message.epoch == self._epoch else message.seq
                    if message.epoch != self._epoch and self._store.header_fields().get("epoch") == message.epoch:
                        return _PAGE
                if message.seq > seen + 1:
                    self._mind_gap(stream)
                    return _PAGE
                if message.seq > seen:
                    self._take(message)
            else:
                self._ready.append(message)
            self._cursors[stream] = cursor
        return len(found)

    def _mind_gap(self, stream: Stream) -> None:
        if stream == "updates":
            end = self._end(stream)
            self._reload(Gap(stream, "trimmed"))
            self._cursors[stream] = end
        else:
            self._ready.append(Gap(stream, "trimmed"))
            self._cursors[stream] = START

    def _reload(self, *first: Gap) -> None:
        """The cursor must be taken before this, so that an update in between is seen twice rather than never."""
        latest = self._store.latest()
        self._ready += first
        self._seqs = {}
        for update in latest:
            self._take(update)

    def _take(self, update: Update) -> None:
        self._seqs[update.company] = update.epoch, update.seq
        self._ready.append(update)

    def _end(self, stream: Stream) -> str:
        return next((cursor for cursor, _ in self._store.newest(stream, 1)), START)


def _ids(store: Store, settings: Settings, entries: list[str]) -> set[str]:
    """It goes by the public updates alone, so that a subscriber never migrates a store."""
    from tickerstorm.companies.loading import id_among

    stored = {update.company for update in store.latest()} if entries else set()
    return {id_among(stored, settings, entry) for entry in entries}


def subscribe(
    store: str | None = None, companies: Iterable[str] = (), *, settings: Settings | None = None
) -> Iterator[Message]:
    """Yields each company's newest `Update`, then every `Update`, `Alert` and `Event` as it comes, for ever.

    `store` is an address such as `redis://localhost:6379`, and `companies` are ids, tickers or names; with none, all
    are followed. An unknown company, or a store that is away at the start, raises `TickerstormError`. A later outage
    is waited out, and a `Gap` says if it was too long to catch up on.
    """
    settings = settings or Settings.load()
    entries = [companies] if isinstance(companies, str) else list(companies)
    with open_store(msgspec.structs.replace(settings, store=store or settings.store)) as opened:
        wanted = _ids(opened, settings, entries)
        feed = Feed(opened)
        messages = feed.poll(0)
        away = False
        while True:
            for message in messages:
                if not wanted or getattr(message, "company", None) in (None, *wanted):
                    yield message
            try:
                messages, away = feed.poll(1.0), False
            except StoreUnavailable as error:
                if not away:
                    log.warning("%s Waiting for it.", error)
                messages, away = [], True
                time.sleep(_RETRY_S)
