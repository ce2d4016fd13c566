"""One of Apprise's services, such as Telegram, ntfy, Pushover or e-mail."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from tickerstorm.delivery.message import Message, alerts_message
from tickerstorm.delivery.receiver import Failure, Receiver
from tickerstorm.queries.alert_headlines import AlertWithHeadline

SHOWN_AS_IT_IS = ("ntfy", "pover", "mailto", "json", "xml", "form")
"""The services that are known to read no markup in a plain text. Chat services do, whatever Apprise tells them."""

MAX_PUSH_BYTES = 4000
"""ntfy makes an attachment of a longer message. The services that take far more are no push services."""

_MIN_ROOM = 60
_TITLE_MARKUP_BYTES = 16

_ASSET: dict[str, Any] = {
    "app_id": "tickerstorm",
    "app_desc": "tickerstorm",
    "app_url": "",
    "image_url_mask": "",
    "image_url_logo": "",
    "interpret_emojis": False,
    # With these it sends on the caller's thread, where its logging is held back and Ctrl-C need not wait for it.
    "async_mode": False,
    "service_timeout": 0,
}

_LOOKALIKES = str.maketrans("<>*_~`|[]\\", "‹›∗‗∼′∣［］⧵")
_STATUS = re.compile(r"error=([1-5]\d\d)\b")

_loading = threading.Lock()
_held_records: ContextVar[list[logging.LogRecord] | None] = ContextVar("held_records", default=None)


class AppriseService(Receiver):
    alerts_per_message = 200

    def prepare(self) -> Failure | None:
        if not self._apprise:
            return Failure("Apprise cannot use its address: check TICKERSTORM_NOTIFY_URL")
        # Apprise does not say which recipient failed, so every retry would reach the others again.
        if len(self._apprise[0]) > 1:
            return Failure("its address has several recipients: write one address for each, with spaces between")
        return None

    def send_alerts(self, alerts: Sequence[AlertWithHeadline]) -> Failure | None:
        return self.send(alerts_message(alerts), "alert")

    def send(self, message: Message, kind: str) -> Failure | None:
        if failure := self.prepare():
            return failure
        title, most = self._inert(message.title), self._apprise[0].body_maxlen
        room = most if most > 2 * MAX_PUSH_BYTES else min(most, MAX_PUSH_BYTES)
        body = message.body(max(room - len(title.encode()) - _TITLE_MARKUP_BYTES, _MIN_ROOM), self._inert)
        with _unlogged() as records:
            try:
                if self._apprise.notify(body=body, title=title, body_format="text"):
                    return None
            except Exception as error:  # Its words may quote the address.
                return Failure(f"Apprise raised {type(error).__name__}")
        status = _STATUS.search(" ".join(one.getMessage() for one in records if one.levelno >= logging.WARNING))
        return Failure(f"it answered {status[1]}" if status else "it could not be reached, or refused the message")

    def _inert(self, words: str) -> str:
        if self.name.split()[0].removesuffix("s") in SHOWN_AS_IT_IS:
            return words
        # Apprise escapes a text for a service that takes HTML, but a mention needs no markup.
        words = words.replace("@", "@\N{ZERO WIDTH SPACE}")
        return words if self._apprise[0].resolve_format("text") == "html" else words.translate(_LOOKALIKES)

    @cached_property
    def _apprise(self) -> Any:
        """Holds the one service, or none if the address is wrong."""
        with _loading, _unlogged():
            # It is slow to load, and most runs have no use for it.
            from apprise import Apprise, AppriseAsset

            asset = AppriseAsset(**_ASSET)
            apprise = Apprise(asset=asset)
            with suppress(Exception):  # Each service parses its own addresses, and raises what it likes.
                apprise.add(Apprise.instantiate(self._address, asset) or [])
            return apprise


@contextmanager
def _unlogged() -> Iterator[list[logging.LogRecord]]:
    """Apprise logs addresses, topics and whole replies, so what it says on this thread reaches no handler."""
    records: list[logging.LogRecord] = []
    token = _held_records.set(records)
    try:
        yield records
    finally:
        _held_records.reset(token)


def _may_be_logged(record: logging.LogRecord) -> bool:
    if (records := _held_records.get()) is not None:
        records.append(record)
    return records is None


logging.getLogger("apprise").addFilter(_may_be_logged)
