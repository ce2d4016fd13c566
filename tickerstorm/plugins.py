"""Finds a source or a sentiment model by its name, be it built in or the user's own."""

import pkgutil
import re
from collections.abc import Iterable, Mapping
from typing import Any

from tickerstorm.errors import TickerstormError

_REFERENCE = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


class Plugins:
    """The classes of one kind: the built-in ones, those in a group of entry points, and any `package:Class`.

    The built-in ones are listed here and not as entry points, since Storm's jar has no package metadata.
    """

    def __init__(self, kind: str, group: str, built_in: Mapping[str, str]) -> None:
        self.kind, self.group, self.built_in = kind, group, built_in

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.built_in, *self._installed()]))

    def find(self, name: str) -> str | None:
        """The name in its usual spelling, or None if it is no plug-in's. Nothing is imported."""
        name = name.strip()
        if _REFERENCE.fullmatch(name):
            return name
        return name.lower() if name.lower() in self.built_in or name.lower() in self._installed() else None

    def load(self, name: str) -> Any:
        found = self.find(name)
        if found is None:
            raise TickerstormError(
                f"There is no {self.kind} {name!r}: choose one of {', '.join(self.names())}, or package:Class."
            )
        reference = found if ":" in found else self.built_in.get(found) or self._installed()[found]
        try:
            return pkgutil.resolve_name(reference)
        except Exception as error:
            # Importing runs the package's own code, which can raise anything.
            raise TickerstormError(
                f"Cannot load the {self.kind} {reference} ({type(error).__name__}: {error}). Check the name, and that "
                "its package is installed or on PYTHONPATH; on Storm, on every worker too."
            ) from error

    def create(self, name: str, arguments: Mapping[str, object], members: Iterable[str]) -> Any:
        """Calls the class with the arguments in their order, and checks that the result has these members."""
        try:
            made = self.load(name)(*arguments.values())
        except TickerstormError:
            raise
        except Exception as error:
            raise TickerstormError(
                f"The {self.kind} {name} failed to start ({type(error).__name__}: {error}). "
                f"It is called with ({', '.join(arguments)}): see docs/extending.md."
            ) from error
        if missing := [member for member in members if not hasattr(made, member)]:
            raise TickerstormError(f"The {self.kind} {name} lacks {', '.join(missing)}: see docs/extending.md.")
        return made

    def _installed(self) -> dict[str, str]:
        from importlib.metadata import entry_points

        return {point.name.lower(): f"{point.module}:{point.attr or ''}" for point in entry_points(group=self.group)}


SOURCES = Plugins(
    "source",
    "tickerstorm.sources",
    {
        "news": "tickerstorm.sources.news:NewsSource",
        "halts": "tickerstorm.sources.halts:HaltsSource",
        "tickertick": "tickerstorm.sources.tickertick:TickerTickSource",
        "edgar": "tickerstorm.sources.edgar:EdgarSource",
        "bluesky": "tickerstorm.sources.bluesky:BlueskySource",
        "x": "tickerstorm.sources.x:XSource",
        "-": "tickerstorm.sources.pipe:PipeSource",
        "demo": "tickerstorm.sources.demo:DemoSource",
    },
)

MODELS = Plugins(
    "model",
    "tickerstorm.models",
    {
        "context": "tickerstorm.text.context:ContextModel",
        "words": "tickerstorm.text.words:WordsModel",
        "vader": "tickerstorm.text.vader:VaderModel",
    },
)
