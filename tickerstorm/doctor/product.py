"""What either engine needs: the store, the model and the credentials."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, get_args

from tickerstorm.doctor.finding import Finding
from tickerstorm.doctor.workers import problems
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Post
from tickerstorm.settings import ENV_PREFIX, Secret, Settings
from tickerstorm.store import open_store

if TYPE_CHECKING:
    from tickerstorm.store.redis import RedisStore


def check_model(settings: Settings) -> Iterator[Finding]:
    """Loads the model and every file that the settings name, and scores one post."""
    from tickerstorm.companies import load_watchlist
    from tickerstorm.engine.steps import Steps

    try:
        steps = Steps(settings)
        steps.score(Post("1", "$AAPL beats estimates", datetime.now(UTC), "en"))
        load_watchlist(settings)
    except TickerstormError as error:
        yield Finding("Model and files", "failed", str(error))
    except ImportError as error:
        yield Finding("Model and files", "failed", f"{error}: install tickerstorm's dependencies again.")
    else:
        yield Finding("Model and files", "ok", f"{steps.model.version} scores a post")


def check_credentials(settings: Settings) -> Iterator[Finding]:
    """Reads each secret, and sends none of them anywhere."""
    needed = {"x_token": "the source x"} if "x" in settings.source.lower().replace(" ", "").split(",") else {}
    found, faults = [], []
    for name in get_args(Secret):
        variable = ENV_PREFIX + name.upper()
        try:
            if settings.secret(name):
                found.append(name)
            elif path := getattr(settings, f"{name}_file") or os.environ.get(f"{variable}_FILE"):
                faults.append(f"{path}, which {variable}_FILE names, is empty: put the secret in it.")
            elif name in needed:
                faults.append(f"For {needed[name]}, set {variable} or {variable}_FILE; on Storm, on every worker.")
        except TickerstormError as error:
            faults.append(str(error))
    yield from (Finding("Credentials", "failed", fault) for fault in faults)
    if not faults:
        yield Finding(
            "Credentials", "ok", f"found {', '.join(found)}" if found else "none set, and the source needs none"
        )


def check_store(settings: Settings) -> Iterator[Finding]:
    from tickerstorm.engine.sources import mode_of
    from tickerstorm.store.redis import RedisStore

    try:
        with open_store(settings) as store:
            header = store.header()
            mode = mode_of(settings.source.split(",")[0].strip())
            if header and header.mode != mode and not settings.take_store:
                detail = f"It is in {header.mode} mode and refuses the source {settings.source}: use another store."
                yield Finding("Store", "warning", detail)
            else:
                yield Finding("Store", "ok", f"{store.address}, {f'in {header.mode} mode' if header else 'empty'}")
            if isinstance(store, RedisStore):
                yield from _redis(store)
            yield from (Finding("Workers", "failed", problem) for problem in problems(store))
    except TickerstormError as error:
        yield Finding("Store", "failed", str(error))


def _redis(store: "RedisStore") -> Iterator[Finding]:
    # INFO, since hosted services often forbid CONFIG.
    with store.connection() as client:
        info = client.info()
    if info.get("cluster_enabled") or info.get("role") != "master":
        yield Finding(
            "Redis", "failed", "It is a replica or in cluster mode: name a single primary in the store's URL."
        )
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
    if (limit := info.get("maxmemory")) and info["used_memory"] > 0.8 * limit:
        detail = f"{info['used_memory'] / limit:.0%} of maxmemory is used, and writes stop at 100%: "
        yield Finding("Redis memory", "warning", detail + "raise it, or lower the setting max_rows.")
