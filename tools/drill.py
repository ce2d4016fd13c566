"""The fault drill: `python -m tools.drill RECORDING` prints the table of docs/operations.md.

Each fault gets a run of its own into an empty store, and strikes when a fifth of the posts are in.
"""

import gzip
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.store import Store, open_store
from tools.rig import Rig, finished, open_rig, posts_in
from tools.snapshot import Snapshot, Verdict

TARGET_S = 45

POISON_ID = "drill-poison"
POISON_FOLLOWERS = 987_654_321
# No post is known that makes a step raise, so the drill's copy of the project gets a bug that one post meets.
_BUG = f"""
_follower_reach = follower_reach
def follower_reach(followers, typical):
    return 1 / 0 if followers == {POISON_FOLLOWERS} else _follower_reach(followers, typical)
"""


class Outcome(NamedTuple):
    verdict: Verdict
    recovery_s: float

    @property
    def passed(self) -> bool:
        return self.verdict == (0, 0, []) and self.recovery_s <= TARGET_S


class Drill:
    """Each public method is one fault. Every run's input has one post that makes a step raise."""

    def __init__(self, rig: Rig, recording: Path, posts: int | None, outage_s: float, **settings: object) -> None:
        self._rig, self._outage_s = rig, outage_s
        self._source = rig.folder / "drill.jsonl"
        self._settings = {"model": "words", "source": self._source} | settings
        with (gzip.open if recording.suffix == ".gz" else open)(recording, "rb") as file:
            lines = [line.rstrip() for line in islice(file, posts)]
        poison = {"id": POISON_ID, "text": "$AAPL is doing well", "lang": "en", "followers": POISON_FOLLOWERS}
        lines.insert(len(lines) // 5, json.dumps(poison | {"created_at": "2014-05-01T12:00:00Z"}).encode())
        self._source.write_bytes(b"\n".join(lines))
        self._posts = len(lines)
        with (rig.project / "tickerstorm" / "scoring" / "reach.py").open("a") as module:
            module.write(_BUG)
        self._jar: list[str] = []

    def raising_post(self) -> Outcome:
        """A post makes a step raise"""
        return self._on_storm(lambda settings: None)

    def bolt(self) -> Outcome:
        """`kill -9` the publish bolt's process"""
        return self._on_storm(lambda _: self._rig.processes("PublishBolt")[0].kill())

    def spout(self) -> Outcome:
        """`kill -9` the spout's process"""
        return self._on_storm(lambda _: self._rig.processes("PostSpout")[0].kill())

    def worker(self) -> Outcome:
        """`kill -9` the worker JVM that does not hold the spout"""

        def kill(_: object) -> None:
            with_spout = self._rig.processes("PostSpout")[0].parent()
            next(jvm for jvm in self._rig.workers() if jvm != with_spout).kill()

        return self._on_storm(kill)

    def nimbus(self) -> Outcome:
        """`kill -9` Nimbus and restart it"""
        return self._on_storm(lambda _: self._rig.cluster.restart_nimbus())

    def redis(self) -> Outcome:
        """Stop Redis for {outage_s:g} s"""
        return self._on_storm(lambda _: self._outage(self._outage_s))

    def resubmit(self) -> Outcome:
        """Kill the topology with no wait, and resubmit it"""

        def redeploy(settings: dict[str, object]) -> None:
            self._rig.kill()
            self._rig.submit(*self._jar, **settings)

        return self._on_storm(redeploy)

    def embedded_kill(self) -> Outcome:
        """Embedded engine: `kill -9` and rerun"""

        def rerun(engines: list[subprocess.Popen[bytes]], settings: dict[str, object]) -> None:
            engines[0].kill()
            engines.append(self._replay(settings))

        return self._embedded(rerun)

    def embedded_redis(self) -> Outcome:
        """Embedded engine: stop Redis for {brief_outage_s:g} s"""
        return self._embedded(lambda *_: self._outage(self._outage_s / 4))

    @cached_property
    def _reference(self) -> Snapshot:
        url = f"sqlite:///{self._rig.folder / 'drill.db'}"
        self._rig.run("tickerstorm", "replay", self._source, store=url, model=self._settings["model"])
        with open_store(Settings(store=url)) as store:
            return Snapshot(store)

    def _on_storm(self, fault: Callable[[dict[str, object]], None]) -> Outcome:
        where, store = self._rig.fresh_store()
        settings = self._settings | where
        self._rig.submit(*self._jar, **settings)
        if not self._jar:
            built = next(self._rig.project.glob("_build/jar/*.jar"))
            self._jar = ["--local_jar_path", str(shutil.copy(built, self._rig.folder / "drill.jar"))]
        try:
            recovery_s = self._strike(store, lambda: fault(settings), lambda: finished(store))
        finally:
            self._rig.kill()
        return self._judge(store, recovery_s)

    def _embedded(self, fault: Callable[[list[subprocess.Popen[bytes]], dict[str, object]], None]) -> Outcome:
        where, store = self._rig.fresh_store()
        settings = self._settings | where
        engines = [self._replay(settings)]
        try:
            recovery_s = self._strike(store, lambda: fault(engines, settings), lambda: engines[-1].poll() is not None)
        finally:
            for engine in engines:
                engine.kill()
                engine.wait()
        return self._judge(store, recovery_s)

    def _replay(self, settings: dict[str, object]) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-m", "tickerstorm", "replay", str(self._source)]
        environment = self._rig.environment(settings)
        return subprocess.Popen(
            command, cwd=self._rig.project, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    def _outage(self, seconds: float) -> None:
        self._rig.redis.stop()
        time.sleep(seconds)
        self._rig.redis.start()

    def _strike(self, store: Store, fault: Callable[[], None], done: Callable[[], bool]) -> float:
        """Gives the seconds from the fault's end until the saved position passes all that had arrived by then."""
        self._rig.until(lambda: posts_in(store) > self._posts / 5)
        if posts_in(store) >= self._posts:
            raise TickerstormError("The recording ended before the fault could strike: use a longer one.")
        fault()
        ended = time.monotonic()
        time.sleep(1)  # Batches that were already past the fault are no sign of recovery.
        arrived = self._rig.until(lambda: posts_in(store))
        self._rig.until(lambda: _position(store) > arrived or done())
        recovery_s = time.monotonic() - ended
        self._rig.until(done)
        return recovery_s

    def _judge(self, store: Store, recovery_s: float) -> Outcome:
        verdict = Snapshot(store).against(self._reference)
        dead = {json.loads(data)["id"] for _, data in store.newest("dead-letters", 1000)}
        if dead != {POISON_ID}:
            verdict.differences.append(f"dead letters: {sorted(dead)[:5]}, not just {POISON_ID}")
        store.close()
        self._rig.empty_redis()
        return Outcome(verdict, recovery_s)


def _position(store: Store) -> int:
    return max(map(int, store.notes("positions").values()), default=0)


FAULTS = [name for name in vars(Drill) if not name.startswith("_")]


@click.command()
@click.argument("recording", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--fault", "faults", multiple=True, type=click.Choice(FAULTS), help="Only this one; may be repeated.")
@click.option("--posts", type=click.IntRange(min=1), help="Only the first so many lines.")
@click.option("--outage", "outage_s", default=60.0, show_default=True, help="Seconds without Redis.")
@click.option("--model", default="words", show_default=True)
def main(recording: Path, faults: tuple[str, ...], posts: int | None, outage_s: float, model: str) -> None:
    """Plays RECORDING, a JSON Lines file, through each fault, and fails if any row misses the mark."""
    passed = True
    click.echo("| fault | mentions lost | mentions doubled | seconds to recover | same board, history and topics |")
    click.echo("| --- | --- | --- | --- | --- |")
    try:
        with tempfile.TemporaryDirectory(prefix="drill-") as folder, open_rig(Path(folder)) as rig:
            drill = Drill(rig, recording, posts, outage_s, model=model)
            for name in faults or FAULTS:
                fault = getattr(drill, name)
                outcome = fault()
                lost, doubled, differences = outcome.verdict
                title = fault.__doc__.format(outage_s=outage_s, brief_outage_s=outage_s / 4)
                same = "; ".join(differences) or "yes"
                click.echo(f"| {title} | {lost} | {doubled} | {outcome.recovery_s:.0f} | {same} |")
                passed &= outcome.passed
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
