"""The threads that run beside a source in either engine, so that an outage or a slow receiver never holds it up.

They are no bolts, so the heartbeat still reports when the bolts are stuck.
"""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from tickerstorm.commit.access import StoreAccess
from tickerstorm.errors import StoreUnavailable, TickerstormError

log = logging.getLogger(__name__)

BEAT_S = 2.0


class Background:
    """Does its chores every `BEAT_S` and once more as it stops, and delivers the alerts of a live run."""

    def __init__(self, access: StoreAccess, chores: Sequence[Callable[[], object]]) -> None:
        self._access = access
        choices, self._delivery = access.choices, None
        if access.mode == "live":
            from tickerstorm.delivery import Delivery  # Its HTTP libraries would slow the start of every replay.

            self._delivery = Delivery(access.store, access.settings, choices)
        # Reading the choices is what gives them back to an emptied store.
        self._chores = [*chores, choices.announce, choices.get, *([self._delivery.tend] if self._delivery else [])]
        self._complaint: str | None = None
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="background", daemon=True)

    def start(self) -> None:
        if self._delivery:
            self._delivery.tend()
        self._thread.start()

    def finish(self) -> None:
        """Sends what is owed, for a run whose sources have ended."""
        if self._delivery:
            self._delivery.finish()

    def stop(self) -> None:
        """Waits briefly for the last round."""
        self._stopped.set()
        if self._delivery:
            self._delivery.stop()
        self._thread.join(timeout=1.0)

    def _run(self) -> None:
        while not self._stopped.is_set():
            for chore in self._chores:
                self._try(chore)
            self._stopped.wait(BEAT_S)
        for chore in self._chores:
            with suppress(TickerstormError):
                chore()

    def _try(self, chore: Callable[[], object]) -> None:
        try:
            chore()
        except StoreUnavailable:
            pass  # Whoever is committing reports the outage, and `status` sees the beats stop.
        except TickerstormError as error:
            if self._access.goes_on and str(error) != self._complaint:
                log.error("%s", error)
            self._complaint = str(error)
        except Exception:
            log.exception("A chore beside the source failed, and will be tried again.")
