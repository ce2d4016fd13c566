"""Whether the sources can start and, when asked, what their services answer."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from typing import Literal

from msgspec.structs import replace

from tickerstorm.doctor.finding import Finding
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.base import Source
from tickerstorm.sources.catalogue import mode_of, open_source, open_sources, source_names
from tickerstorm.sources.live import LiveSource
from tickerstorm.sources.trial import Trial, found
from tickerstorm.store import open_store

MAX_TRIAL_S = 10
"""For a user's own stream, which can only be started and watched."""


def check_sources(settings: Settings) -> Iterator[Finding]:
    """Makes each source and starts none, so no service is contacted."""
    try:
        names = source_names(settings)
        # A recording need only be on Storm's workers.
        if mode_of(names[0]) == "live":
            for source in open_sources(replace(settings, record=None), _Notes(settings)):
                source.close()
        yield Finding("Sources", "ok", ", ".join(names))
    except TickerstormError as error:
        yield Finding("Sources", "failed", str(error))


def try_sources(settings: Settings) -> Iterator[Finding]:
    """One finding for each feed and each other live source."""
    names: list[str] = []
    with suppress(TickerstormError):
        names = [name for name in source_names(settings) if mode_of(name) == "live"]
    for name in names:
        try:
            with closing(open_source(replace(settings, record=None), _Notes(settings), name)) as source:
                for trial in source.try_once() if isinstance(source, LiveSource) else [_started(source)]:
                    detail = trial.detail if trial.subject == source.name else f"{trial.subject}: {trial.detail}"
                    state: Literal["warning", "ok"] = "warning" if trial.is_worrying else "ok"
                    yield Finding(f"Source {name}", state if trial.answered else "failed", detail)
        except TickerstormError as error:
            yield Finding(f"Source {name}", "failed", str(error))


def _started(source: Source) -> Trial:
    source.start(None)
    until = time.monotonic() + MAX_TRIAL_S
    while time.monotonic() < until and source.health().state != "failed" and not source.finished:
        if (batch := source.poll(100, 0.1)) and batch.posts:
            dates = [post.created_at.timestamp() for post in batch.posts]
            return Trial(source.name, found(len(dates), dates, time.time()))
    health = source.health()
    detail = f"it gave no post, and is {health.state}. {health.detail}".strip()
    return Trial(source.name, detail, answered=health.state in ("running", "finished"), is_worrying=True)


class _Notes:
    """Shows the store's notes, such as its watchlist, and leaves no trace there."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def notes(self, book: str) -> dict[str, str]:
        with suppress(TickerstormError), open_store(self._settings) as store:
            return store.notes(book)
        return {}

    def write_notes(self, book: str, notes: Mapping[str, str], drop: Iterable[str] = ()) -> None:
        pass

    def swap_note(self, book: str, name: str, old: str | None, new: str) -> bool:
        return True
