"""A whole store, in today's format."""

import logging
import secrets
from abc import abstractmethod
from functools import partial
from typing import Self

import msgspec

from tickerstorm.errors import StoreDamaged, TickerstormError
from tickerstorm.records import Mode
from tickerstorm.state.records import FATES, FORMAT, Claim, Fence, Header, JournalEntry, Stream, decoded
from tickerstorm.store.format1 import Format1
from tickerstorm.store.interfaces import RawStore
from tickerstorm.store.migration import is_due, migrate

log = logging.getLogger(__name__)

STREAM_CAPS: dict[Stream, int] = {"updates": 20_000, "alerts": 50_000, "events": 50_000, "dead-letters": 1_000}

JOURNAL_ENTRIES = 32
"""A writer that is further behind in a shard than this reads its companies anew."""

TOKEN_TTL_S = 3600
TOKENS_KEPT = 10_000
"""`once` forgets a token only when it is both this old and this far back, so no outage can outlast one."""

DELETED_TTL_S = 30 * 86_400
DELETED_UNSEEN_TTL_S = 3600
"""Most deletions on a stream are of posts that name no company, so those are remembered only briefly."""

KEPT_MS = 1 << 48
"""A text that outlasts its rows has this added to its time, which puts it after any post that ages out."""

START = ""
"""The cursor before a stream's first message."""

claim_in = partial(decoded, msgspec.json.Decoder(Claim))
fence_in = partial(decoded, msgspec.json.Decoder(Fence))
journal_entry_in = partial(decoded, msgspec.json.Decoder(JournalEntry))


class Store(RawStore):
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    def header(self) -> Header | None:
        """None until the first writer has begun. A store of an earlier format is migrated first."""
        fields = self.header_fields()
        if is_due(fields):
            migrate(self, self.format1())
            fields = self.header_fields()
        if "format" not in fields:
            return None
        if fields["format"] != str(FORMAT):
            raise TickerstormError(
                f"The store at {self.address} has format {fields['format']}, and this release reads formats up to "
                f"{FORMAT}: upgrade tickerstorm, or use another store."
            )
        try:
            return msgspec.convert(fields, Header, strict=False)
        except msgspec.ValidationError as error:
            raise StoreDamaged(f"in its header: {error}") from None

    def begin(self, mode: Mode, scorer: str, take: bool = False) -> Header:
        """Makes the store if it is new, refuses a writer of another mode, and reports a change of model or weights."""
        self.check_rights()
        while (header := self.header()) is None:
            new = {"format": str(FORMAT), "epoch": new_epoch(), "mode": mode, "scorer": scorer}
            self.amend(new, only_if=("format", None))
        if not (take or header.admits(mode)):
            raise TickerstormError(
                f"The store at {self.address} is in {header.mode} mode and this is a {mode} run: "
                "use another store, or mix them with --take-store (TICKERSTORM_TAKE_STORE=true)."
            )
        if header.scorer != scorer:
            log.warning("This store was scored with %s, and is now scored with %s.", header.scorer, scorer)
            self.write_notes("store", {"previous_scorer": header.scorer})
        # Adding a recording to a store must not lock the next live run out.
        stays_live = header.admits("live") or (take and mode == "replay" and header.mode == "replay")
        begun = msgspec.structs.replace(header, mode=mode, scorer=scorer, is_for_live=stays_live)
        if begun != header:
            fields = {"mode": mode, "scorer": scorer, "is_for_live": str(int(stays_live))}
            self.amend(fields, only_if=("epoch", header.epoch))
        return begun

    def check_rights(self) -> None:
        """Raises `StoreRefused`, naming the right, if a writer would be denied something that it needs."""

    def evictions(self) -> int:
        """How many keys the server has thrown away for lack of memory, among which may be ours."""
        return 0

    def counts(self) -> dict[str, int]:
        """How many inputs met each fate."""
        self.header()
        return self.counters(FATES)

    @abstractmethod
    def sweep(self, expired_ms: int, stale_ms: int) -> None:
        """Drops what had expired by a time on the clock, and unranks the companies that are stale at `stale_ms`."""

    @abstractmethod
    def format1(self) -> Format1:
        """What is left in this store of format 1."""


def new_epoch() -> str:
    return secrets.token_hex(3)
