"""The embedded engine's speed and memory. Each figure is of a whole process, from its start to its exit."""

import gc
import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from statistics import median, median_low
from typing import Any, NamedTuple

from benchmarks import inputs
from tickerstorm.commit.access import StoreAccess
from tickerstorm.commit.admission import admit
from tickerstorm.commit.owner import Owner
from tickerstorm.commit.retention import tidy
from tickerstorm.pipeline.steps import GC_THRESHOLD, Steps
from tickerstorm.settings import Settings
from tickerstorm.sources.files import FileSource
from tickerstorm.store import store_or_throwaway

TICKERSTORM = (sys.executable, "-m", "tickerstorm")
SAMPLE_STEP = 10
"""The baseline runs on every tenth tweet, as it takes minutes on all."""


class Row(NamedTuple):
    measure: str
    result: str


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    output: bytes


def run(*command: object, cores: int = 1) -> Run:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    started = time.perf_counter()
    # A child's own peak would include the size of this process at the fork.
    measured = ["/usr/bin/time", "--format=%M", "taskset", "-c", ",".join(map(str, allowed)), *map(str, command)]
    done = subprocess.run(measured, capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return Run(time.perf_counter() - started, int(done.stderr.split()[-1]) / 1024, done.stdout)


class Embedded:
    """Each public method gives some rows of the table."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._store = folder / "store.db"

    def _replay(self, path: Path, model: str, *flags: object, cores: int = 1) -> Run:
        for old in self._folder.glob("store.db*"):
            old.unlink()
        store = f"sqlite:///{self._store}"
        return run(
            *TICKERSTORM,
            "replay",
            path,
            "--model",
            model,
            "--json",
            "--store",
            store,
            "--jobs",
            cores,
            *flags,
            cores=cores,
        )

    def _store_mb(self) -> float:
        return self._store.stat().st_size / 1e6

    @cached_property
    def _sample(self) -> tuple[Path, int]:
        path = self._folder / "sample.jsonl.gz"
        return path, inputs.write(path, inputs.tweets(SAMPLE_STEP))

    def _race(self, model: str, rounds: int, **variants: tuple[str, ...]) -> tuple[float, dict[str, Run]]:
        """The baseline's rate, and the replays on `one` core, on `two`, and with each variant's flags.

        A machine's speed drifts, so they all take turns, and each counts with its median round.
        """
        sample, count = self._sample
        replay = partial(self._replay, inputs.market(), model)
        entrants = {
            "baseline": partial(run, sys.executable, "-m", "benchmarks.baseline", sample),
            "one": replay,
            "two": partial(replay, cores=2),
            **{name: partial(replay, *flags) for name, flags in variants.items()},
        }
        played = [{name: entrant() for name, entrant in entrants.items()} for _ in range(rounds)]
        runs = {name: median_low(one[name] for one in played) for name in entrants}
        return count / runs["baseline"].seconds, runs

    def words(self) -> Iterator[Row]:
        plain, untagged = ("--set", "topics=false", "--set", "events=false"), ("--set", "trust_language_tags=false")
        baseline, runs = self._race("words", 3, plain=plain, untagged=untagged)
        result = runs["one"]
        yield Row("baseline script", f"{baseline:,.0f} posts/s")
        yield _rate("`words`", result, baseline)
        yield _rate("`words`, topics and events off", runs["plain"], baseline)
        kept = runs["plain"].seconds / result.seconds
        yield Row("`words`, speed kept with topics and events", f"{kept:.0%}")
        yield _rate("`words`, language tags ignored", runs["untagged"], baseline)
        yield _two_cores("words", result, runs["two"])
        yield Row("`words`, memory", f"{result.peak_mb:.0f} MB")

    def context(self) -> Iterator[Row]:
        baseline, runs = self._race("context", 1)
        result = runs["one"]
        yield _rate("`context`", result, baseline)
        yield _two_cores("context", result, runs["two"])
        yield Row("`context`, memory", f"{result.peak_mb:.0f} MB")

    def firehose(self) -> Iterator[Row]:
        path = self._folder / "firehose.jsonl.gz"
        count = inputs.write(path, inputs.firehose(300_000))
        for model in ("words", "context"):
            rate = count / self._replay(path, model).seconds
            yield Row(f"1 post in 100 names a company, `{model}`", f"{rate:,.0f} posts/s")

    def start(self) -> Iterator[Row]:
        for command in (["--help"], ["explain", "$AAPL beats estimates"]):
            seconds = median(run(*TICKERSTORM, *command).seconds for _ in range(3))
            yield Row(f"`tickerstorm {command[0]}`", f"{seconds:.2f} s")

    def tenfold(self) -> Iterator[Row]:
        once, once_mb = self._replay(inputs.market(), "words"), self._store_mb()
        path = self._folder / "tenfold.jsonl.gz"
        inputs.write(path, inputs.shifted(10))
        result = self._replay(path, "words")
        ratio = 10 * once.seconds / result.seconds
        yield Row("ten times the input, rate", f"{ratio:.0%} of the rate on one")
        yield Row("ten times the input, memory", f"{result.peak_mb:.0f} MB, from {once.peak_mb:.0f}")
        yield Row("ten times the input, store", f"{self._store_mb():.0f} MB, from {once_mb:.0f}")

    def week(self) -> Iterator[Row]:
        watched, posts = inputs.week(30)
        second = [post for post in posts if post["created_at"] >= "2026-03-09"]
        path, watch = self._folder / "week.jsonl.gz", ("--watch", ",".join(watched))
        inputs.write(path, second)
        self._replay(path, "words", *watch)
        yield Row("a week, watchlist of 30: disk", f"{self._store_mb():.0f} MB for {len(second):,} posts")
        inputs.write(path, posts)
        self._replay(path, "words", *watch)
        fired = run(*TICKERSTORM, "alerts", "--json", "--since", "2026-03-09", "--store", f"sqlite:///{self._store}")
        yield Row("a week, watchlist of 30: alerts", f"{len(json.loads(fired.output)) / 7:.1f} a day")

    def steps(self) -> Iterator[Row]:
        for model, posts in (("words", inputs.MARKET_POSTS), ("context", 5000)):
            for step, cost_us in _step_costs(Settings.load(model=model), posts).items():
                if model == "words" or step == "sentiment":
                    yield Row(f"step: {step}" + f", `{model}`" * (step == "sentiment"), f"{cost_us:,.0f} µs a post")


def _rate(measure: str, result: Run, baseline: float) -> Row:
    rate = inputs.MARKET_POSTS / result.seconds
    return Row(measure, f"{rate:,.0f} posts/s, {rate / baseline:.1f} × baseline")


def _two_cores(model: str, one: Run, two: Run) -> Row:
    same, gain = _figures(two.output) == _figures(one.output), one.seconds / two.seconds
    shown = f"{gain:.2f} × one core, {'the same' if same else 'ANOTHER'} board"
    return Row(f"`{model}`, `--jobs 2`", shown)


def _figures(board: bytes) -> list[dict[str, Any]]:
    return [update | {"seq": 0, "epoch": ""} for update in json.loads(board)]


def _step_costs(settings: Settings, posts: int) -> dict[str, float]:
    """CPU time per post read, in microseconds."""
    spent: Counter[str] = Counter()
    steps, read = Steps(settings).loaded(), 0
    gc.set_threshold(GC_THRESHOLD)

    def timed(step: Callable[..., Any], *arguments: object) -> Any:
        started = time.thread_time_ns()
        result = step(*arguments)
        spent[step.__name__] += time.thread_time_ns() - started
        return result

    with store_or_throwaway(settings) as store, closing(FileSource([str(inputs.market())], settings)) as source:
        owner = Owner(access := StoreAccess(store, settings, "replay", steps.model.version))
        started = time.process_time_ns()
        source.start(None)
        while not source.finished and read < posts:
            if batch := source.poll(5000, 1.0):
                read += len(batch.posts)
                work = timed(steps.relevance, timed(steps.language, timed(steps.tickers, batch)))
                parts = [timed(step, work) for step in (steps.sentiment, steps.retweets, steps.followers, steps.topics)]
                entries, _ = timed(admit, access, str(read), timed(steps.combine, work, *parts))
                timed(owner.commit, entries)
                timed(tidy, access)
        reading = time.process_time_ns() - started - spent.total()
    return {step: ns / 1000 / read for step, ns in {"read": reading, **spent}.items()}
