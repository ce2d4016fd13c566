"""Whether the store takes this run, and whether a Redis is set to keep what it is given."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tickerstorm.doctor.finding import Finding
from tickerstorm.doctor.workers import problems
from tickerstorm.errors import StoreRefused, TickerstormError
from tickerstorm.records import Mode
from tickerstorm.settings import Settings
from tickerstorm.sources.catalogue import mode_of, source_names
from tickerstorm.store import open_store

if TYPE_CHECKING:
    from tickerstorm.store.redis import RedisStore


def check_store(settings: Settings) -> Iterator[Finding]:
    from tickerstorm.store.redis import RedisStore

    try:
        with open_store(settings) as store:
            header = store.header()
            if header and (mode := _mode(settings)) and not header.admits(mode) and not settings.take_store:
                detail = f"It is in {header.mode} mode and refuses the source {settings.source}: use another store."
                yield Finding("Store", "warning", detail)
            else:
                yield Finding("Store", "ok", f"{store.address}, {f'in {header.mode} mode' if header else 'empty'}")
            if isinstance(store, RedisStore):
                yield from _redis(store)
            yield from (Finding("Workers", "failed", problem) for problem in problems(store))
    except TickerstormError as error:
        yield Finding("Store", "failed", str(error))


def _mode(settings: Settings) -> Mode | None:
    """None for a source that is wrong, which has a check of its own."""
    with suppress(TickerstormError):
        return mode_of(source_names(settings)[0])
    return None


def _redis(store: "RedisStore") -> Iterator[Finding]:
    try:
        store.check_rights()
        yield Finding("Redis rights", "ok", "this user may write and publish")
    except StoreRefused as refusal:
        yield Finding("Redis rights", "failed", str(refusal))
    # INFO, since hosted services often forbid CONFIG. Some forbid both, and tickerstorm runs without either.
    primaries = store.client.info("default")
    if not primaries:
        cure = "check with its provider that it has `appendonly yes` and `maxmemory-policy noeviction`"
        yield Finding("Redis settings", "warning", f"This Redis does not answer INFO: {cure}.")
    # The nodes of a cluster mostly agree, and each finding is told once.
    yield from dict.fromkeys(finding for info in primaries for finding in _server(info))


def _server(info: dict[str, Any]) -> Iterator[Finding]:
    if info.get("role", "master") != "master":
        yield Finding("Redis", "failed", "It is a replica: name its primary in the store's URL.")
    if info.get("aof_enabled"):
        yield Finding("Redis persistence", "ok", "appendonly yes")
    else:
        cure = "set `appendonly yes` in redis.conf"
        yield Finding("Redis persistence", "warning", f"A restart of Redis would lose acked mentions: {cure}.")
    if (policy := info.get("maxmemory_policy", "noeviction")) == "noeviction":
        yield Finding("Redis eviction", "ok", policy)
    else:
        detail = (
            f"{policy} drops keys when memory is short, which breaks the counts: set `maxmemory-policy noeviction`."
        )
        yield Finding("Redis eviction", "failed" if info.get("maxmemory") else "warning", detail)
    if (limit := info.get("maxmemory")) and info.get("used_memory", 0) > 0.8 * limit:
        detail = f"{info['used_memory'] / limit:.0%} of maxmemory is used, and writes stop at 100%: "
        yield Finding("Redis memory", "warning", detail + "raise it, or lower the setting max_rows.")
