"""Opens the sources that the settings name."""

from pathlib import Path

from tickerstorm.errors import TickerstormError
from tickerstorm.plugins import SOURCES
from tickerstorm.records import Mode
from tickerstorm.settings import Settings
from tickerstorm.sources.base import Source
from tickerstorm.state.notebook import Notebook

DEFAULT = "auto"
"""Stands for the best sources that need no key."""

_KEYLESS = ("news", "halts", "tickertick", "bluesky")
_BUSYNESS = {"halts": 0, "edgar": 0, "tickertick": 1, "news": 2}
"""How much of a store's volume a source is likely to bring. Any other may bring more than these."""
_MEMBERS = ("name", "mode", "start", "poll", "committed", "finished", "health", "close")


def source_names(settings: Settings) -> tuple[str, ...]:
    """Each source once, in its usual spelling, or else the full path of one recording. All have the same mode."""
    given = _given(settings)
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


def is_busiest(name: str, settings: Settings) -> bool:
    """Whether this source's backlog may vouch for past hours. Beside a busier one, it would hide that one's gaps."""
    ranks = [_BUSYNESS.get(part.lower(), len(_BUSYNESS)) for part in dict.fromkeys(_given(settings))]
    own = _BUSYNESS.get(name, len(_BUSYNESS))
    return own > 0 and sum(rank >= own for rank in ranks) <= 1


def mode_of(name: str) -> Mode:
    """The mode of one of `source_names`."""
    return getattr(SOURCES.load(name), "mode", "live") if _plugin(name) else "replay"


def open_sources(settings: Settings, notebook: Notebook) -> list[Source]:
    """A source for each of `source_names`, not yet started."""
    sources = [open_source(settings, notebook, name) for name in source_names(settings)]
    names = [source.name for source in sources]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise TickerstormError(
            f"Two sources are called {twice!r}, and would share one position: give one another `name`."
        )
    return sources


def open_source(settings: Settings, notebook: Notebook, name: str | None = None) -> Source:
    """One of `source_names`, or else the only one, not yet started."""
    from tickerstorm.sources.files import FileSource
    from tickerstorm.sources.recorder import Recorder

    name = name or settings.source
    if not _plugin(name):
        return FileSource([name], settings)
    source: Source = SOURCES.create(name, {"settings": settings, "notebook": notebook}, _MEMBERS)
    return Recorder(source, settings.record) if settings.record and source.mode == "live" else source


def _given(settings: Settings) -> list[str]:
    parts = [part.strip() for part in settings.source.split(",") if part.strip()]
    usual = (*_KEYLESS, "edgar") if settings.contact else _KEYLESS
    return [name for part in parts for name in (usual if part.lower() == DEFAULT else (part,))]


def _plugin(name: str) -> str | None:
    # On Windows, C:posts.jsonl is a file and not a package's class.
    return None if Path(name).drive else SOURCES.find(name)
