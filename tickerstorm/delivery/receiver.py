"""What every receiver of messages does."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tickerstorm.delivery.message import Message
from tickerstorm.queries.alert_headlines import AlertWithHeadline


class Failure(NamedTuple):
    problem: str
    """In words that hold nothing of the address."""
    is_final: bool = False
    """Whether the receiver refuses this message for good."""
    asked_s: float = 0.0
    """The pause that it asked for."""


class Receiver(ABC):
    alerts_per_message: int

    def __init__(self, name: str, address: str) -> None:
        self.name = name
        self._address = address
        self.key = _digest(address)
        """Stands for the address in the store."""

    def prepare(self) -> Failure | None:
        """Loads what the first message would wait for, and says if the address cannot be used."""
        return None

    @abstractmethod
    def send_alerts(self, alerts: Sequence[AlertWithHeadline]) -> Failure | None: ...

    @abstractmethod
    def send(self, message: Message, kind: str) -> Failure | None:
        """`kind` is `test` or `brief`."""


@lru_cache
def _digest(address: str) -> str:
    """A slow one, since an address may hold a password that a person chose."""
    return hashlib.pbkdf2_hmac("sha256", address.encode(errors="replace"), b"tickerstorm", 100_000, 8).hex()
