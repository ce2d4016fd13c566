"""The main speeds of this checkout beside those of a commit, in one run: `python -m benchmarks.compare COMMIT`.

CPU times are taken with the two side by side, one on each core, so that a drift of the machine's speed meets both.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import click
import redis

from benchmarks import inputs, storm
from benchmarks.aged import TODAY, Aged, posts
from benchmarks.cpu import cpu_s, redis_cpu_s
from tickerstorm.errors import TickerstormError

T = TypeVar("T")

BASELINE_STEP = 25
"""The baseline reads one tweet in this many, as it takes minutes on all."""

WARM_UP, TIMED = 3000, 9000
POSTS_A_SECOND = 100
PACED_S = 15


class Row(NamedTuple):
    measure: str
    ours: float
    theirs: float
    unit: str

    def __str__(self) -> str:
        figures = [f"{one:,.{1 if one < 100 else 0}f} {self.unit}" for one in (self.ours, self.theirs)]
        return f"| {self.measure} | {' | '.join(figures)} | {self.ours / self.theirs:.2f} |"


class Comparison:
    """Each public method gives some rows of the table."""

    def __init__(self, folder: Path, commit: str) -> None:
        self._folder, self._codes = folder, (TODAY, commit)
        self._aged = Aged(folder)
        self._aged.checkout(commit)

    def _side_by_side(self, action: Callable[[str], T]) -> list[T]:
        with ThreadPoolExecutor(len(self._codes)) as pool:
            return list(pool.map(action, self._codes))

    def replay(self) -> Iterator[Row]:
        sampled = inputs.write(sample := self._folder / "sample.jsonl.gz", inputs.tweets(BASELINE_STEP))

        def rates(code: str) -> tuple[float, float]:
            url = f"sqlite:///{self._folder / f'empty-{self._codes.index(code)}.db'}"
            own = inputs.MARKET_POSTS / self._aged.replay_cpu_s(code, inputs.market(), url)
            return own, sampled / cpu_s(sys.executable, "-m", "benchmarks.baseline", sample)

        (ours, one), (theirs, other) = self._side_by_side(rates)
        baseline = (one + other) / 2
        yield Row("`words` on the market tweets, one core", ours, theirs, "posts/s")
        yield Row(f"the same against the baseline's {baseline:,.0f} posts/s", ours / baseline, theirs / baseline, "×")

    def commit(self) -> Iterator[Row]:
        """The cost of the posts after a warm-up is that of a longer run less that of a shorter one."""
        self._side_by_side(self._aged.dump)
        most = WARM_UP + TIMED
        paths = {number: self._folder / f"recent-{number}.jsonl.gz" for number in (WARM_UP, most)}
        for number, path in paths.items():
            inputs.write(path, islice(posts(most, self._aged.end, timedelta(seconds=most / POSTS_A_SECOND)), number))

        def spent_s(code: str, path: Path) -> float:
            with self._aged.redis(code) as url, redis.Redis.from_url(url) as client:
                before = redis_cpu_s(client)
                return self._aged.replay_cpu_s(code, path, url, "batch_size=50") + redis_cpu_s(client) - before

        ours, theirs = self._side_by_side(lambda code: spent_s(code, paths[most]) - spent_s(code, paths[WARM_UP]))
        yield Row("CPU a post in batches of 50 on an aged Redis, with Redis's", *_per_post(ours, theirs, TIMED), "µs")

    def storm(self) -> Iterator[Row]:
        self._side_by_side(self._aged.dump)
        with storm.open_benchmark(self._folder, self._aged, self._codes) as (rig, named):

            def measured(variant: storm.Variant) -> list[list[storm.Measured]]:
                return [list(storm.measure(rig, self._aged, code, variant, named, PACED_S)) for code in self._codes]

            (our_paced, our_flood), (paced, flood) = measured(storm.VARIANTS["named"]._replace(paces=(1000,)))
            yield from _flood_rows("`words`", our_flood, flood)
            for percentile, name in ((50, "median"), (99, "99th percentile")):
                ours, theirs = (one.played.latency_ms(percentile) for one in (our_paced, paced))
                yield Row(f"spout to subscriber at 1,000 posts/s, `words`, {name}", ours, theirs, "ms")
            (our_flood,), (flood,) = measured(storm.VARIANTS["default-model"]._replace(paces=()))
            yield from _flood_rows("the default model", our_flood, flood)


def _per_post(ours_s: float, theirs_s: float, number: int) -> tuple[float, float]:
    return ours_s * 1e6 / number, theirs_s * 1e6 / number


def _flood_rows(model: str, ours: storm.Measured, theirs: storm.Measured) -> Iterator[Row]:
    yield Row(f"through Storm into an aged Redis, {model}", ours.played.per_s, theirs.played.per_s, "posts/s")
    yield Row("its CPU a post", *_per_post(ours.spent_s.total(), theirs.spent_s.total(), ours.played.posts), "µs")
    click.echo(f"µs a post with {model}: {ours.costs}\nagainst: {theirs.costs}", err=True)


PARTS = "replay", "commit", "storm"


@click.command(help=__doc__)
@click.argument("commit")
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(commit: str, parts: tuple[str, ...]) -> None:
    click.echo(f"| Measure | This checkout | {commit} | Ratio |\n| --- | --- | --- | --- |")
    try:
        with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
            comparison = Comparison(Path(folder), commit)
            for part in parts or PARTS:
                for row in getattr(comparison, part)():
                    click.echo(row)
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
