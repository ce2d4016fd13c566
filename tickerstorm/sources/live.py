"""What the live sources have in common: a reading thread behind a buffer, a reported state, and an address."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Literal
from urllib.parse import urlsplit

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Batch, Mode, SourceHealth
from tickerstorm.sources.buffer import Buffer
from tickerstorm.sources.clocks import Clock, Clocks
from tickerstorm.sources.trial import Trial

log = logging.getLogger(__name__)

State = Literal["starting", "running", "reconnecting", "budget-spent", "failed"]

STEADY_S = 30
"""A connection that lasts this long has worked, and the faults before it are forgotten."""

_TICK_S = 0.05


class LiveSource(ABC):
    """A `Source` whose thread makes one connection after another until it is closed."""

    name: str
    mode: Mode = "live"
    finished: bool = False

    def __init__(self, buffer: Buffer, clock: Clock) -> None:
        self._buffer = buffer
        self._clock, self._clocks = clock, Clocks(clock)
        self._stopping = threading.Event()
        self._state: tuple[State, str] = ("starting", "")
        # A daemon, since a name look-up or a connect cannot be interrupted and must not delay an exit.
        self._reader = threading.Thread(target=self._supervise, name=f"{self.name}-reader", daemon=True)

    def poll(self, limit: int, wait_s: float) -> Batch | None:
        return self._buffer.take(limit, wait_s)

    def health(self) -> SourceHealth:
        state, detail = self._state
        return SourceHealth(self.name, state, detail, self._figures() | {"waiting": len(self._buffer)})

    def close(self) -> None:
        self._stopping.set()
        self._buffer.close()
        self._interrupt()
        if self._reader.is_alive():
            self._reader.join(0.3)

    @abstractmethod
    def try_once(self) -> Iterable[Trial]:
        """Asks the service once, in place of `start`, and stores nothing. May raise `TickerstormError`."""

    @abstractmethod
    def _read(self) -> None:
        """Waits until a connection is allowed, makes it, and reads it to its end."""

    @abstractmethod
    def _figures(self) -> dict[str, float]: ...

    @abstractmethod
    def _interrupt(self) -> None:
        """Ends whatever the reading thread is waiting for."""

    def _supervise(self) -> None:
        while not self._stopping.is_set():
            try:
                self._read()
            except Exception as error:
                # A dead thread would leave the source silent and reported as running.
                log.debug("The %s reader failed", self.name, exc_info=True)
                self._rest("reconnecting", f"Reading {self.name} failed with {error!r}.", 5)

    def _report(self, state: State, detail: str = "") -> None:
        if self._stopping.is_set() or (state, detail) == self._state:
            return
        self._state = (state, detail)
        # Whoever polls the source announces a failure, as an exit or a heartbeat.
        if state != "failed":
            log.log(logging.WARNING if detail else logging.INFO, "%s", detail or f"Connected to {self.name}.")

    def _rest(self, state: State, detail: str, wait_s: float, unless: Callable[[], bool] = lambda: False) -> None:
        """Reports a state, and keeps it for this long, or until something is true or the source is closed."""
        until = self._clocks.elapsed_s() + wait_s
        self._report(state, detail)
        while self._clocks.elapsed_s() < until and not unless() and not self._stopping.wait(_TICK_S):
            pass


def address(value: str, variable: str, plain: str, secure: str) -> str:
    """The scheme, host and port of an address setting, with the scheme spelled as `plain` or `secure`."""
    schemes = {"http": plain, "ws": plain, "https": secure, "wss": secure}
    try:
        parts = urlsplit(value.strip())
        usable = parts.scheme in schemes and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        usable = False
    if not usable:
        raise TickerstormError(
            f"{variable} must be a scheme, a host and perhaps a port, such as {secure}://host.example:8443."
        )
    return f"{schemes[parts.scheme]}://{parts.netloc}"


def endpoint(value: str, variable: str, usual_path: str) -> str:
    """An HTTP address setting in full. One that names only a host gets the service's usual path."""
    host, parts = address(value, variable, "http", "https"), urlsplit(value.strip())
    return f"{host}{parts.path}{'?' * bool(parts.query)}{parts.query}" if parts.path.strip("/") else host + usual_path


def host_of(url: str) -> str:
    """The scheme, host and port of what `endpoint` gave, which unlike its query are safe to show."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
