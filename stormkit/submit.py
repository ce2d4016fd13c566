"""Turns the settings on the submitting machine into a plan, a configuration and files for the jar."""

import re
import shutil
import sys
from pathlib import Path
from typing import Any, get_args
from urllib.parse import parse_qsl, urlencode

import msgspec

from stormkit.parallelism import tasks_of
from stormkit.plan import CARRIED_SETTINGS, Plan
from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.owner import Owner
from tickerstorm.companies import load_watchlist
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.steps import Steps
from tickerstorm.plugins import SOURCES
from tickerstorm.records import Batch
from tickerstorm.settings import Secret, Settings
from tickerstorm.sources.catalogue import mode_of, open_source, source_names
from tickerstorm.sources.news import feeds_for_workers
from tickerstorm.store import open_store
from tickerstorm.terminal import printable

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
    # So does the thread that sends tuples to other workers.
    "topology.backpressure.wait.progressive.level2.count": 0,
    "topology.backpressure.wait.progressive.level3.sleep.millis": 2,
    # The spout's window keeps every queue short, so there is no back pressure to look for.
    "topology.backpressure.check.millis": 1000,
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
    tasks, sources = tasks_of(settings, _warn), _sources(settings)
    steps = Steps(settings)
    steps.process(Batch())
    with open_store(settings) as store:
        Owner(StoreAccess(store, settings, mode_of(sources[0]), steps.model.version))
        # A user's own source is only imported here, since making one may need what only the workers have.
        for name in [name for name in sources if name in SOURCES.built_in]:
            open_source(msgspec.structs.replace(settings, record=None), store, name).close()

    changes: dict[str, Any] = _carry(settings, carried) | {"source": ",".join(sources)}
    changes["feeds"] = feeds_for_workers(settings) if "news" in sources else None
    # `watch` may name a file as well.
    changes["watch"] = tuple(load_watchlist(msgspec.structs.replace(settings, watch_file=None)))
    # A worker's own working directory is inside the jar.
    for name in ("record", *(f"{secret}_file" for secret in get_args(Secret))):
        if (path := getattr(settings, name)) and not path.startswith("~"):
            changes[name] = str(Path(path).absolute())
    for name in ("store", *(name for name in Settings.__struct_fields__ if name.endswith("_url"))):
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
        window=10 + 2 * max(tasks.values()),
    )


def without_password(url: str) -> str:
    """The address with no password before its host or in its query."""
    return ",".join(map(_without_password, re.split(r",\s*(?=rediss?://)", url)))


def _without_password(url: str) -> str:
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


def _sources(settings: Settings) -> tuple[str, ...]:
    names = source_names(settings)
    if "-" in names:
        raise TickerstormError(
            "On Storm a task's standard input is Storm's own, so the source cannot be -: "
            "use `tickerstorm run --source -`, or a source of your own."
        )
    if not SOURCES.find(names[0]) and not Path(names[0]).exists():
        _warn(f"{names[0]} is not on this machine. It must be on every worker.")
    return names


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
