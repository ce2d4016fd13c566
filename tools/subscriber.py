"""A downstream service, for the drill: it follows a store through every fault."""

import threading
import time
from typing import Self

from tickerstorm.client import Feed
from tickerstorm.commit.access import DATA_LOST
from tickerstorm.errors import StoreUnavailable
from tickerstorm.records import Alert, Gap, Update
from tickerstorm.store import Store


class Subscriber:
    def __init__(self, store: Store) -> None:
        self.board: dict[str, Update] = {}
        self.alerts: list[Alert] = []
        self._feed = Feed(store)
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="subscriber", daemon=True)

    @property
    def told_of_loss(self) -> bool:
        return any(alert.rule == DATA_LOST for alert in self.alerts)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._thread.join()

    def _follow(self) -> None:
        while not self._stopped.is_set():
            try:
                messages = self._feed.poll(0.2)
            except StoreUnavailable:
                messages = []
                time.sleep(0.2)
            for message in messages:
                if isinstance(message, Update):
                    self.board[message.company] = message
                elif isinstance(message, Gap) and message.stream == "updates":
                    self.board = {}
                elif isinstance(message, Alert):
                    self.alerts.append(message)
