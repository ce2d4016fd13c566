"""Picks the source that the settings name."""

from tickerstorm.records import Mode
from tickerstorm.settings import Settings
from tickerstorm.sources.base import Notebook, Source

LIVE_SOURCES = ("bluesky", "x")


def mode_of(source: str) -> Mode:
    return "live" if source in LIVE_SOURCES else "demo" if source == "demo" else "replay"


def open_source(settings: Settings, notebook: Notebook) -> Source:
    """`x`, `bluesky`, `demo` or the path of a recording, not yet started."""
    if settings.source == "demo":
        from tickerstorm.sources.demo import DemoSource

        return DemoSource(settings)
    if settings.source not in LIVE_SOURCES:
        from tickerstorm.sources.files import FileSource

        return FileSource([settings.source], settings)

    from tickerstorm.sources.recorder import Recorder

    live: Source
    if settings.source == "x":
        from tickerstorm.sources.x import XSource

        live = XSource(settings, notebook)
    else:
        from tickerstorm.sources.bluesky import BlueskySource

        live = BlueskySource(settings, notebook)
    return Recorder(live, settings.record) if settings.record else live
