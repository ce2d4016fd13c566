"""Finds the receivers that the secrets name, and keeps a courier going for each."""

import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from tickerstorm.choices import CurrentChoices
from tickerstorm.delivery.apprise_service import AppriseService
from tickerstorm.delivery.brief import Brief, brief_message
from tickerstorm.delivery.courier import Courier
from tickerstorm.delivery.message import Item, Message
from tickerstorm.delivery.receiver import Receiver
from tickerstorm.delivery.schedule import BriefSchedule
from tickerstorm.delivery.webhook import Webhook
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.store import Store

MAX_FINISH_S, MAX_STOP_S = 120.0, 2.0
MIN_CATCH_UP_S, MAX_CATCH_UP_S = 3.0, 300.0
"""Within these, the daily brief waits for two polls of the feeds."""

_SCHEME = re.compile(r"([a-z][a-z0-9]{1,19})://")


class Outcome(Struct, frozen=True):
    receiver: str
    problem: str | None


class Delivery:
    """For a live run. Any number of them may share a store."""

    def __init__(self, store: Store, settings: Settings, choices: CurrentChoices) -> None:
        self._store, self._settings = store, settings
        catch_up_s = min(max(2 * settings.feed_interval_s, MIN_CATCH_UP_S), MAX_CATCH_UP_S)
        self._schedule = BriefSchedule(store, choices, catch_up_s)
        self._couriers: dict[str, Courier] = {}
        self._stopped = False
        self._lock = threading.Lock()

    def tend(self) -> None:
        """To be called before the first commit, and then every few seconds, since the addresses may change."""
        wanted = {receiver.key: receiver for receiver in receivers(self._settings)}
        for key in self._couriers.keys() - wanted.keys():
            self._couriers.pop(key).stopping.set()
        for key in wanted.keys() - self._couriers.keys():
            courier = Courier(self._store, wanted[key], self._schedule)
            with self._lock:
                if not self._stopped:
                    courier.start()
                    self._couriers[key] = courier
        if wanted:
            self._schedule.tick()

    def finish(self) -> None:
        """Returns when nothing is owed, but to receivers that keep failing."""
        couriers = list(self._couriers.values())
        for courier in couriers:
            courier.finishing.set()
        _join(couriers, MAX_FINISH_S)

    def stop(self) -> None:
        """Waits briefly for a message that is on its way. The rest stays owed."""
        with self._lock:
            self._stopped, couriers = True, list(self._couriers.values())
        for courier in couriers:
            courier.stopping.set()
        _join(couriers, MAX_STOP_S)


def receivers(settings: Settings) -> list[Receiver]:
    found: list[Receiver] = [Webhook("webhook", url)] if (url := settings.secret("webhook_url")) else []
    seen: Counter[str] = Counter()
    addresses = [address.rstrip(",") for address in (settings.secret("notify_url") or "").split()]
    for address in dict.fromkeys(filter(None, addresses)):
        service = scheme[1] if (scheme := _SCHEME.match(address.lower())) else "address"
        seen[service] += 1
        found.append(AppriseService(service if seen[service] == 1 else f"{service} {seen[service]}", address))
    return found


def send_test(settings: Settings) -> list[Outcome]:
    item = Item("test", ("This is a test. Your alerts will arrive here.",))
    return _send_now(settings, Message("tickerstorm: test", [item]), "test")


def send_brief(settings: Settings, brief: Brief) -> list[Outcome]:
    return _send_now(settings, brief_message(brief), "brief")


def _send_now(settings: Settings, message: Message, kind: str) -> list[Outcome]:
    """Tries each receiver once, for a person who waits for the answer."""
    if not (found := receivers(settings)):
        raise TickerstormError(
            "There is nowhere to send it: set TICKERSTORM_NOTIFY_URL to an Apprise address, "
            "such as ntfy://TOPIC, or TICKERSTORM_WEBHOOK_URL."
        )
    with ThreadPoolExecutor(len(found)) as pool:
        failures = list(pool.map(lambda receiver: receiver.send(message, kind), found))
    return [
        Outcome(one.name, failure.problem if failure else None) for one, failure in zip(found, failures, strict=True)
    ]


def _join(couriers: list[Courier], max_s: float) -> None:
    deadline = time.monotonic() + max_s
    for courier in couriers:
        courier.join(max(deadline - time.monotonic(), 0))
