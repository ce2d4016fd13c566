"""Opens the sources that the settings name."""

from pathlib import Path

from tickerstorm.errors import TickerstormError
from tickerstorm.plugins import SOURCES
from tickerstorm.records import Mode
from tickerstorm.settings import Settings
from tickerstorm.sources.base import Source
from tickerstorm.state.notebook import Notebook

_MEMBERS = ("name", "mode", "start", "poll", "committed", "finished", "health", "close")


def source_names(settings: Settings) -> tuple[str, ...]:
    """Each source once, in its usual spelling, or else the full path of one recording. All have the same mode."""
    given = [part.strip() for part in settings.source.split(",") if part.strip()]
    names = tuple(dict.fromkeys(name for part in given if (name := _plugin(part))))
    if not given or not all(map(_plugin, given)):
        path = Path(settings.source).expanduser()
        if given and (path.is_absolute() or path.exists()):
            return (str(path.absolute()),)
        unknown = next((part for part in given if not _plugin(part)), "")
        raise TickerstormError(
            f"There is no source {unknown!r}. Set --source or TICKERSTORM_SOURCE to one or more of "
            f"{', '.join(SOURCES.names())} or package:Class, with commas between, or to the full path of a recording."
        )
    if len({mode_of(name) for name in names}) > 1:
        modes = ", ".join(f"{name} is {mode_of(name)}" for name in names)
        raise TickerstormError(
            f"These sources cannot share a store, since their modes differ ({modes}): run them apart."
        )
    return names


def mode_of(name: str) -> Mode:
    """The mode of one of `source_names`."""
    return getattr(SOURCES.load(name), "mode", "live") if _plugin(name) else "replay"


def open_sources(settings: Settings, notebook: Notebook) -> list[Source]:
    """A source for each of `source_names`, not yet started."""
    sources = [_open(name, settings, notebook) for name in source_names(settings)]
    names = [source.name for source in sources]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise TickerstormError(
            f"Two sources are called {twice!r}, and would share one position: give one another `name`."
        )
    return sources


def open_source(settings: Settings, notebook: Notebook) -> Source:
    """The one source that the settings name, not yet started."""
    return _open(settings.source, settings, notebook)


def _open(name: str, settings: Settings, notebook: Notebook) -> Source:
    from tickerstorm.sources.files import FileSource
    from tickerstorm.sources.recorder import Recorder

    if not _plugin(name):
        return FileSource([name], settings)
    source: Source = SOURCES.create(name, {"settings": settings, "notebook": notebook}, _MEMBERS)
    return Recorder(source, settings.record) if settings.record and source.mode == "live" else source


def _plugin(name: str) -> str | None:
    # On Windows, C:posts.jsonl is a file and not a package's class.
    return None if Path(name).drive else SOURCES.find(name)
