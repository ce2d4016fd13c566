"""Turns the settings on the submitting machine into a plan, a configuration and files for the jar."""

import shutil
import sys
from pathlib import Path
from typing import Any, get_args
from urllib.parse import parse_qsl, urlencode

import msgspec

from stormkit.plan import CARRIED_SETTINGS, Plan
from tickerstorm.companies import load_watchlist
from tickerstorm.engine.publisher import Publisher
from tickerstorm.engine.sources import LIVE_SOURCES, mode_of
from tickerstorm.engine.steps import Steps
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Batch
from tickerstorm.settings import Secret, Settings
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

BOLTS = ("tickers", "language", "sentiment", "retweets", "followers", "topics", "combine", "publish")
MAX_TASKS = 1000

CARRIED = Path("_build/carried/resources")
"""project.clj packs this folder into the jar, beside the code."""

STORM_OPTIONS = {
    # The spout replays what is overdue by itself, so Storm's timeout and limit only back it up.
    "topology.message.timeout.secs": 90,
    "topology.max.spout.pending": 5000,
    "topology.spout.recvq.skips": 0,
    # Loading the model counts against this, with every other process on the machine starting too.
    "topology.subprocess.timeout.secs": 120,
    # Storm would keep tuples in one worker until a queue of thousands fills, and batches are never that many.
    "topology.disable.loadaware.messaging": True,
    # An idle bolt sleeps instead of spinning.
    "topology.bolt.wait.progressive.level2.count": 0,
    "topology.bolt.wait.progressive.level3.sleep.millis": 2,
}


def prepare() -> tuple[Plan, dict[str, Any]]:
    """The plan and the topology's configuration. A wrong setting ends `sparse` with one sentence."""
    try:
        plan = make_plan(Settings.load(), CARRIED)
    except TickerstormError as error:
        sys.exit(f"Error: {printable(str(error))}")
    return plan, STORM_OPTIONS | plan.to_conf()


def make_plan(settings: Settings, carried: Path) -> Plan:
    """Tries all that the workers will load, since a fault is far easier to see here, and fills `carried`."""
    if not (settings.store or "").startswith(("redis://", "rediss://", "unix://")):
        raise TickerstormError(
            "On Storm the store must be Redis, since workers cannot share a SQLite file: "
            "set TICKERSTORM_STORE=redis://host:port."
        )
    tasks, sources = _tasks(settings.parallelism), _sources(settings.source)
    steps = Steps(settings)
    steps.process(Batch())
    with open_store(settings) as store:
        Publisher(store, settings, mode_of(sources[0]), steps.model.version)

    changes: dict[str, Any] = _carry(settings, carried) | {"source": ",".join(sources)}
    # `watch` may name a file as well.
    changes["watch"] = tuple(load_watchlist(msgspec.structs.replace(settings, watch_file=None)))
    if "x" in sources and not (settings.watch or settings.watch_file):
        _warn("X gets no rules from this topology, since TICKERSTORM_WATCH names no company.")
    # A worker's own working directory is inside the jar.
    for name in ("record", *(f"{secret}_file" for secret in get_args(Secret))):
        if (path := getattr(settings, name)) and not path.startswith("~"):
            changes[name] = str(Path(path).absolute())
    for name in ("store", "x_url", "bluesky_url", "bluesky_api_url"):
        if (url := getattr(settings, name)) and (clean := without_password(url)) != url:
            changes[name] = clean
            cure = " Give the workers TICKERSTORM_REDIS_PASSWORD or its _FILE." if name == "store" else ""
            _warn(f"The password in {name} is left out, since Storm's UI would show it.{cure}")
    return Plan(
        settings=msgspec.structs.replace(settings, **changes),
        sources=sources,
        model_version=steps.model.version,
        tasks=tasks,
        # About a third of a second of the slowest step.
        batch_size=settings.batch_size or (100 if settings.model == "context" else 1000),
        window=4 + 2 * max(tasks.values()),
    )


def without_password(url: str) -> str:
    """The address with no password before its host or in its query."""
    scheme, separator, rest = url.partition("://")
    rest, _, query = rest.partition("?")
    if "@" in rest and not rest.startswith("/"):
        credentials, _, host = rest.rpartition("@")
        user = credentials.partition(":")[0]
        rest = f"{user}@{host}" if user else host
    options = parse_qsl(query)
    kept = [(name, value) for name, value in options if "password" not in name.lower()]
    query = query if kept == options else urlencode(kept, safe="/")
    return f"{scheme}{separator}{rest}{'?' if query else ''}{query}"


def _tasks(entries: tuple[str, ...]) -> dict[str, int]:
    tasks = dict.fromkeys(BOLTS, 1)
    for entry in entries:
        name, _, count = (part.strip().lower() for part in entry.partition("="))
        if name not in BOLTS or not count.isdecimal() or not 1 <= int(count) <= MAX_TASKS:
            raise TickerstormError(
                f"The setting parallelism (TICKERSTORM_PARALLELISM) cannot hold {entry!r}: write it as "
                f"sentiment=4,publish=2, with 1 to {MAX_TASKS} tasks for any of {', '.join(BOLTS)}. "
                "The spout always has one task for each source."
            )
        tasks[name] = int(count)
    return tasks


def _sources(source: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.strip().lower() for name in source.split(",")))
    if names == ("demo",) or set(names) <= set(LIVE_SOURCES):
        return names
    path = Path(source).expanduser()
    if not path.is_absolute() and not path.exists():
        raise TickerstormError(
            f"The source (TICKERSTORM_SOURCE) cannot be {source!r}: "
            "give x, bluesky, both as bluesky,x, demo, or the full path of a recording on the workers."
        )
    if not path.exists():
        _warn(f"{source} is not on this machine. It must be on every worker.")
    return (str(path.absolute()),)


def _carry(settings: Settings, carried: Path) -> dict[str, str]:
    """Copies the files that settings name, and gives their paths in the jar."""
    shutil.rmtree(carried, ignore_errors=True)
    paths = {}
    for name in CARRIED_SETTINGS:
        if given := getattr(settings, name):
            original = Path(given).expanduser()
            paths[name] = f"carried/{name}/file{''.join(original.suffixes[-2:])}"
            copy = carried / paths[name]
            copy.parent.mkdir(parents=True)
            try:
                if original.is_dir():
                    shutil.copytree(original, copy, ignore=shutil.ignore_patterns(".*"))
                else:
                    shutil.copyfile(original, copy)
            except OSError as error:
                raise TickerstormError(f"Cannot pack {given}, which the setting {name} names: {error}.") from None
    return paths


def _warn(message: str) -> None:
    print(f"Warning: {printable(message)}", file=sys.stderr)
