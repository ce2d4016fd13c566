"""A made-up market day as a source: its quiet past at once, so that baselines exist, and then its story."""

import time

from tickerstorm.records import Batch, Mode, SourceHealth
from tickerstorm.settings import Settings
from tickerstorm.sources.batching import BatchBuilder
from tickerstorm.sources.demo_script import load_script, made_up_posts
from tickerstorm.state.notebook import Notebook

STORY_S = 45
"""How long the story takes unless the `speed` setting is given."""

# A fast engine would otherwise take the story in one batch, and judge its alerts only by how it ends.
_MAX_STORY_BATCH = 25


class DemoSource:
    """A position is the number of posts given."""

    name = "demo"
    mode: Mode = "demo"

    def __init__(self, settings: Settings, notebook: Notebook | None = None) -> None:
        script = load_script()
        self._posts = made_up_posts(script)
        self._story_at = sum(post.created_at < script.story_starts for post in self._posts)
        self._speed = script.story_hours * 3600 / STORY_S if settings.speed is None else settings.speed
        self._next = 0
        self._clock_offset_s: float | None = None

    def start(self, position: str | None) -> None:
        self._next = int(position) if position and position.isdecimal() else 0

    def poll(self, limit: int, wait_s: float) -> Batch | None:
        if self.finished:
            return None
        quiet = self._next < self._story_at
        builder = BatchBuilder(min(limit, self._story_at - self._next if quiet else _MAX_STORY_BATCH))
        time.sleep(max(0.0, min(wait_s, self._due_in_s())))
        while not self.finished and not builder.full and self._due_in_s() <= 0:
            builder.add(self._posts[self._next])
            self._next += 1
        return builder.batch(str(self._next)) if builder else None

    def committed(self, position: str) -> None:
        """The script needs no acknowledgement."""

    @property
    def finished(self) -> bool:
        return self._next >= len(self._posts)

    def health(self) -> SourceHealth:
        progress = min(1.0, self._next / len(self._posts))
        return SourceHealth(self.name, "finished" if self.finished else "running", figures={"progress": progress})

    def close(self) -> None:
        """Nothing is held open."""

    def _due_in_s(self) -> float:
        if self._next < self._story_at or not self._speed:
            return 0.0
        story_s = (self._posts[self._next].created_at - self._posts[self._story_at].created_at).total_seconds()
        if self._clock_offset_s is None:
            self._clock_offset_s = time.monotonic() - story_s / self._speed
        return self._clock_offset_s + story_s / self._speed - time.monotonic()
