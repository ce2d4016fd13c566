"""How many tasks each bolt gets."""

from collections.abc import Callable

from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.state.keys import SHARDS

STEP_BOLTS = ("tickers", "language", "relevance", "sentiment", "retweets", "followers", "topics", "combine")
BOLTS = (*STEP_BOLTS, "publish")
FUSED_BOLTS = ("fused", "publish")
MAX_TASKS = 1000


def tasks_of(settings: Settings, warn: Callable[[str], None]) -> dict[str, int]:
    """The fused bolt gets the most that any of its steps is given, so one setting fits both topologies."""
    tasks = dict.fromkeys(FUSED_BOLTS if settings.fuse_bolts else BOLTS, 1)
    for entry in settings.parallelism:
        name, _, count = (part.strip().lower() for part in entry.partition("="))
        if name not in (*BOLTS, *tasks) or not count.isdecimal() or not 1 <= int(count) <= MAX_TASKS:
            raise TickerstormError(
                f"The setting parallelism (TICKERSTORM_PARALLELISM) cannot hold {entry!r}: write it as "
                f"sentiment=4,publish=2, with 1 to {MAX_TASKS} tasks for any of {', '.join(BOLTS)}, or for fused "
                "if fuse_bolts is set. The spout always has one task for each source."
            )
        if settings.fuse_bolts and name != "publish":
            tasks["fused"] = max(tasks["fused"], int(count))
        else:
            tasks[name] = int(count)
    if tasks["publish"] > SHARDS:
        warn(
            f"publish gets {SHARDS} tasks, not {tasks['publish']}: the store has {SHARDS} shards, "
            "each is written by one task, and any further task would be idle."
        )
        tasks["publish"] = SHARDS
    return tasks
