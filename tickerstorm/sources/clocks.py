"""The machine's clock, made safe to wait on and to judge dates by, though it may be set back or forward."""

import threading
import time
from collections.abc import Callable

Clock = Callable[[], float]
"""Seconds since 1970."""

MAX_AHEAD_S = 600
"""How far ahead of this machine's clock a post may be dated."""


class Clocks:
    """Safe to use from any thread."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._last = clock()
        self._elapsed_s = 0.0
        self._monotonic_offset_s = self._last - time.monotonic()

    def elapsed_s(self) -> float:
        """For waits. It never goes back, and unlike `time.monotonic` it counts the time that a laptop sleeps."""
        with self._lock:
            now = self._clock()
            self._elapsed_s += max(now - self._last, 0.0)
            self._last = now
            return self._elapsed_s

    def is_future(self, at: float) -> bool:
        """Whether a date is too far ahead, both of the clock and of what it would show had it not been set back."""
        return at - MAX_AHEAD_S > self._clock() and at - MAX_AHEAD_S > self._monotonic_offset_s + time.monotonic()
