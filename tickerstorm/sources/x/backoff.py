"""X's rules on how soon a client may connect again, as arithmetic on times."""

from typing import Literal

from msgspec import Struct

Fault = Literal["network", "http", "rate-limit"]

MAX_CONNECTS = 50
WINDOW_S = 15 * 60
MAX_PAUSE_S = 960
"""X names no end to the rate limit's doubling. This is its first step that outlasts the window."""


class Backoff(Struct):
    """The faults and connects so far. It is kept in the store, so that a restart is no way round a wait."""

    not_before: float = 0.0
    faults: dict[Fault, int] = {}
    connects: list[float] = []
    noted_at: float = 0.0

    def wait_s(self, now: float) -> float:
        """How long until the next connect is allowed. A clock that was set back does not lengthen it."""
        if (set_back_s := self.noted_at - now) > 1:
            self.not_before, self.noted_at = self.not_before - set_back_s, now
            self.connects = [at - set_back_s for at in self.connects]
        earliest = self.not_before
        if len(self.connects) >= MAX_CONNECTS:
            earliest = max(earliest, self.connects[-MAX_CONNECTS] + WINDOW_S)
        return min(max(earliest - now, 0.0), MAX_PAUSE_S)

    def connecting(self, now: float) -> None:
        self.noted_at = now
        self.connects = [*self.connects[1 - MAX_CONNECTS :], now]

    def failed(self, fault: Fault, now: float, at_least_s: float = 0.0) -> None:
        count = self.faults[fault] = self.faults.get(fault, 0) + 1
        doubling = 2 ** min(count - 1, 10)
        ladders = {"network": min(0.25 * count, 16), "http": min(5 * doubling, 320), "rate-limit": 60 * doubling}
        self.noted_at = now
        self.not_before = now + min(max(ladders[fault], at_least_s), MAX_PAUSE_S)

    def steady(self) -> None:
        """Starts every ladder anew. A mere 200 is not enough, since a server may answer it and close at once."""
        self.faults = {}
