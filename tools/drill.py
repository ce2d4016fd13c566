"""The fault drill: `python -m tools.drill RECORDING` prints the table of docs/operations.md.

Each run goes into an empty store. Its first fault strikes when a fifth of the posts are in, and a second after that.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import click

from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.position import BOOK
from tickerstorm.settings import Settings
from tickerstorm.store import Store, open_store
from tickerstorm.store.redis_keys import Keys
from tools.faults import FAULTS, RUNS, Fault, Victim, busy_key
from tools.redis_cluster import RedisCluster
from tools.rig import Rig, finished, open_rig, posts_in
from tools.snapshot import Snapshot, Verdict
from tools.subscriber import Subscriber

TARGET_S = 30

PIPED_PER_S = 1000
PIPED_POSTS = 20_000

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
    recoveries_s: dict[str, float]
    """By the title of each fault that was timed."""
    new_epoch: bool
    told: bool
    """Whether a subscriber had the alert that the store has lost data."""

    def passes(self, fault: Fault) -> bool:
        """Only posts that cannot be read again may be lost, and never without a word."""
        lost, doubled, differences = self.verdict
        whole = not (lost or differences) or (fault.piped and self.told)
        told_rightly = self.told == self.new_epoch and (self.told or not fault.loses_commits)
        return whole and told_rightly and not doubled and self.recoveries_s[fault.title] <= TARGET_S


class _Blow(NamedTuple):
    at: float
    posts_in: int


class _Replay:
    """The embedded engine on a recording."""

    def __init__(self, rig: Rig, settings: dict[str, object]) -> None:
        self._rig, self._settings = rig, settings

    def start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "tickerstorm", "replay", str(self._settings["source"])],
            cwd=self._rig.project,
            env=self._rig.environment(self._settings),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def has_finished(self, store: Store) -> bool:
        return self._process.poll() is not None


class _Submitted:
    """The topology on a recording."""

    def __init__(self, rig: Rig, settings: dict[str, object]) -> None:
        self._rig, self._settings = rig, settings

    def start(self) -> None:
        self._rig.submit(**self._settings)

    def kill(self) -> None:
        self._rig.kill()

    def has_finished(self, store: Store) -> bool:
        return finished(store)


class Drill:
    """Every run's input has one post that makes a step raise."""

    def __init__(self, rig: Rig, recording: Path, posts: int | None, outage_s: float, **settings: object) -> None:
        self._rig, self._outage_s = rig, outage_s
        self._source = rig.folder / "drill.jsonl"
        self._settings = {"model": "words", "source": self._source} | settings
        with (gzip.open if recording.suffix == ".gz" else open)(recording, "rb") as file:
            self._lines = [line.rstrip() + b"\n" for line in islice(file, posts)]
        poison = {"id": POISON_ID, "text": "$AAPL is doing well", "lang": "en", "followers": POISON_FOLLOWERS}
        self._lines.insert(0, json.dumps(poison | {"created_at": "2014-01-01T12:00:00Z"}).encode() + b"\n")
        self._source.write_bytes(b"".join(self._lines))
        with (rig.project / "tickerstorm" / "scoring" / "reach.py").open("a") as module:
            module.write(_BUG)
        self._reference = self._replayed_without_faults()

    def run(self, *faults: Fault, timed: bool = True) -> Outcome:
        """One run, in which each fault strikes after a further fifth of the posts. Timing one takes posts too."""
        rig, first = self._rig, faults[0]
        with ExitStack() as stack:
            stack.callback(rig.empty_redis)
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=rig.folder)))
            cluster = stack.enter_context(RedisCluster(folder)) if first.on_cluster else None
            where, store = rig.fresh_store((lambda keys: cluster.url_beside(busy_key(keys))) if cluster else None)
            stack.enter_context(store)
            settings = self._settings | where | ({"source": self._pipe(folder, store)} if first.piped else {})
            engine = (_Replay if first.embedded else _Submitted)(rig, settings)

            def restart() -> None:
                engine.kill()
                engine.start()

            with Subscriber(store) as subscriber:
                engine.start()
                try:
                    epoch = rig.until(store.header).epoch
                    victim = Victim(rig, Keys(where["redis_prefix"]), self._outage_s, restart, cluster)
                    recoveries_s = {}
                    for number, fault in enumerate(faults, 1):
                        blow = self._strike(store, fault, victim, number * len(self._lines) / 5)
                        if timed:
                            self._await_recovery(store, fault, blow, lambda: engine.has_finished(store))
                            recoveries_s[fault.title] = time.monotonic() - blow.at
                    rig.until(lambda: engine.has_finished(store))
                finally:
                    engine.kill()
                with suppress(TickerstormError):
                    rig.until(lambda: subscriber.board == _board(store), timeout_s=30)
            new_epoch = rig.until(store.header).epoch != epoch
            verdict = self._judge(store, subscriber, new_epoch)
            return Outcome(verdict, recoveries_s, new_epoch, subscriber.told_of_loss)

    def _replayed_without_faults(self) -> Snapshot:
        url = f"sqlite:///{self._rig.folder / 'drill.db'}"
        self._rig.run("tickerstorm", "replay", self._source, store=url, model=self._settings["model"])
        with open_store(Settings(store=url)) as store:
            return Snapshot(store)

    def _pipe(self, folder: Path, store: Store) -> Path:
        """A named pipe that gives the recording at a live stream's pace for a while, and then the rest at once."""

        def write() -> None:
            with suppress(BrokenPipeError), path.open("wb", buffering=0) as pipe:
                # A pipe is sorted whole unless it pauses.
                pipe.write(b"".join(self._lines[:before]))
                self._rig.until(lambda: posts_in(store) >= before)
                for start in range(before, len(self._lines), size):
                    pipe.write(b"".join(self._lines[start : start + size]))
                    time.sleep(size / PIPED_PER_S if start < before + PIPED_POSTS else 0)

        path, before, size = folder / "pipe.jsonl", len(self._lines) // 6, 20
        os.mkfifo(path)
        threading.Thread(target=write, name="pipe", daemon=True).start()
        return path

    def _strike(self, store: Store, fault: Fault, victim: Victim, after_posts: float) -> _Blow:
        until = self._rig.until
        arrived = until(lambda: (count := posts_in(store)) > after_posts and count)
        if arrived >= len(self._lines):
            raise TickerstormError("The recording ended before the fault could strike: use a longer one.")
        epoch = until(store.header).epoch
        struck_at = fault.strike(victim) or time.monotonic()
        if fault.loses_commits:
            until(lambda: (header := store.header()) and header.epoch != epoch)
        return _Blow(struck_at, arrived)

    def _await_recovery(self, store: Store, fault: Fault, blow: _Blow, done: Callable[[], bool]) -> None:
        """Returns once all that had arrived by the fault's end is committed, and more."""
        until = self._rig.until
        time.sleep(1)  # Batches that were already past the fault are no sign of recovery.
        arrived = until(lambda: max(blow.posts_in, posts_in(store)))
        if fault.piped:
            mentions = until(lambda: _mentions(store))
            until(lambda: (_mentions(store) > mentions and posts_in(store) > arrived) or done())
        else:
            until(lambda: _position(store) > arrived or done())

    def _judge(self, store: Store, subscriber: Subscriber, new_epoch: bool) -> Verdict:
        verdict = Snapshot(store).against(self._reference, in_one_epoch=not new_epoch)
        dead = {json.loads(data)["id"] for _, data in store.newest("dead-letters", 1000)}
        if dead != {POISON_ID}:
            verdict.differences.append(f"dead letters: {sorted(dead)[:5]}, not just {POISON_ID}")
        if subscriber.board != _board(store):
            verdict.differences.append("the subscriber's board is not the store's")
        return verdict


def _board(store: Store) -> dict[str, object]:
    return {update.company: update for update in store.latest()}


def _mentions(store: Store) -> int:
    return sum(update.mentions for update in store.latest())


def _position(store: Store) -> int:
    """How many inputs lie before the position from which a new run would resume. Storm's holds for one epoch."""
    epochs = "", getattr(store.header(), "epoch", "")
    saved = [position for note, position in store.notes(BOOK).items() if note.partition("@")[2] in epochs]
    return max((int(position.rpartition(":")[2]) for position in saved), default=0)


def _row(fault: Fault, outcome: Outcome, outage_s: float) -> str:
    lost, doubled, differences = outcome.verdict
    title = fault.title.format(outage_s=outage_s, brief_outage_s=outage_s / 4)
    told = "yes" if outcome.told else "NO" if outcome.new_epoch or lost else "no loss"
    same = "no" if fault.piped and lost else "; ".join(differences) or "yes"
    return f"| {title} | {lost:,} | {doubled:,} | {outcome.recoveries_s[fault.title]:.0f} | {same} | {told} |"


@click.command()
@click.argument("recording", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--fault", "names", multiple=True, type=click.Choice(FAULTS), help="Only this one; may be repeated.")
@click.option("--posts", type=click.IntRange(min=1), help="Only the first so many lines.")
@click.option("--outage", "outage_s", default=60.0, show_default=True, help="Seconds without Redis.")
@click.option("--model", default="words", show_default=True)
@click.option("--batch-size", default="", help="As the setting.")
@click.option("--fuse-bolts", is_flag=True, help="As the setting.")
def main(recording: Path, names: tuple[str, ...], posts: int | None, outage_s: float, **settings: object) -> None:
    """Plays RECORDING, a JSON Lines file in order of time, through each fault, and fails if any row misses the mark."""
    passed = True
    columns = "fault", "mentions lost", "mentions doubled", "seconds to recover", "same figures", "subscriber told"
    click.echo(f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|")
    try:
        with tempfile.TemporaryDirectory(prefix="drill-") as folder, open_rig(Path(folder)) as rig:
            drill = Drill(rig, recording, posts, outage_s, **settings)
            for run in RUNS:
                if faults := [FAULTS[name] for name in run if name in (names or FAULTS)]:
                    outcome = drill.run(*faults)
                    for fault in faults:
                        click.echo(_row(fault, outcome, outage_s))
                        passed &= outcome.passes(fault)
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
