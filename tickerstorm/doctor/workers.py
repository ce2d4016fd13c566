"""What Storm's workers say is wrong with them, by way of the store, and the check of their virtualenv."""

import re
import time
from collections.abc import Iterable
from importlib.metadata import Distribution

import msgspec

from tickerstorm.state.notebook import Notebook

BOOK = "workers"
PINS = "virtualenvs/company_scores.txt"
REFRESH_S = 10
"""A worker repeats a problem this often while it lasts, so one from a worker that has gone soon lapses."""


class Problem(msgspec.Struct):
    at: float
    problem: str


def problems(notebook: Notebook) -> list[str]:
    """A sentence for each problem that a worker has now."""
    noted = [msgspec.json.decode(note, type=Problem) for note in notebook.notes(BOOK).values()]
    return sorted({note.problem for note in noted if time.time() - note.at < 6 * REFRESH_S})


def mismatches(pins: str, distributions: Iterable[Distribution]) -> list[str]:
    """How a virtualenv differs from the pinned file. A pin for some platforms only may be absent."""
    installed: dict[str, str] = {}
    for distribution in distributions:
        metadata = distribution.metadata
        installed.setdefault(_canonical(metadata["Name"]), metadata["Version"])
    found = []
    for name, version, marker in re.findall(r"^([\w.-]+)==([^\s;]+) *(;?)", pins, re.MULTILINE):
        have = installed.get(_canonical(name))
        if have is None and not marker:
            found.append(f"{name} is missing")
        elif have not in (None, version):
            found.append(f"{name} is {have}, not {version}")
    if "tickerstorm" in installed:
        found.insert(0, "tickerstorm itself is installed, which hides the jar's copy")
    return found


def _canonical(name: str | None) -> str:
    return re.sub(r"[-_.]+", "-", name or "").lower()
