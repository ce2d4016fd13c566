"""Throughput and latency through a real Storm cluster into an aged store: `python -m benchmarks.storm`.

ZooKeeper, Nimbus, two supervisors, two workers, Redis and this script all share the machine.
"""

import gc
import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import chain, cycle, islice, product
from pathlib import Path
from typing import Any, NamedTuple

import click
import redis

from benchmarks import aged, inputs
from benchmarks.aged import TODAY, Aged
from benchmarks.cpu import redis_cpu_s
from benchmarks.paced import FLOOD_PER_S, PacedPipe, Played
from tickerstorm.companies import Linker
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tools.install import run
from tools.rig import Rig, open_rig

FIRST_POSTS = 20
DISTINCT_POSTS = 60_000


class Variant(NamedTuple):
    title: str
    settings: dict[str, object]
    paces: tuple[int, ...] = (200, 1000)
    """In posts a second."""
    warm_up: int = 8000
    flood: int = 25_000
    """The numbers of posts that are sent as fast as they are read, before the paced runs and after them."""
    is_firehose: bool = False
    """Whether only 1 post in 100 names a company."""


VARIANTS = {
    "named": Variant("`words`", {"model": "words"}),
    "fused": Variant("`words`, fused", {"model": "words", "fuse_bolts": True}),
    "default-model": Variant(f"`{Settings().model}`", {}, paces=(100,), warm_up=500, flood=3000),
    "firehose": Variant(
        "`words`, 1 post in 100 naming a company", {"model": "words"}, paces=(6000,), flood=200_000, is_firehose=True
    ),
}


def cpu_s(rig: Rig, client: Any) -> Counter[str]:
    """The CPU time so far of each component, of the workers' JVMs, of Redis and of this script."""
    spent: Any = Counter()
    for process in rig.processes("streamparse_run"):
        spent[process.cmdline()[-1].rpartition(".")[2]] += sum(process.cpu_times()[:2])
    spent["JVMs"] = sum(sum(jvm.cpu_times()[:2]) for jvm in rig.workers())
    spent["Redis"] = redis_cpu_s(client)
    spent["benchmark"] = sum(os.times()[:2])
    return Counter(spent)


def submit_from(rig: Rig, checkout: Path, settings: dict[str, object]) -> None:
    """Submits another commit. Its workers run in its own virtualenv, since its dependencies may differ from ours."""
    config = json.loads((checkout / "config.json").read_text(encoding="utf-8"))
    own = {"virtualenv_root": str(checkout), "virtualenv_name": ".venv", "install_virtualenv": False}
    config["envs"]["local"] |= own | {"use_virtualenv": True}
    (path := rig.folder / "other.json").write_text(json.dumps(config), encoding="utf-8")
    environment = rig.environment(settings) | {"PYTHONPATH": str(checkout)}
    run(checkout / ".venv/bin/sparse", "submit", "--config", path, cwd=checkout, env=environment)


def firehose(named: Iterator[inputs.Tweet]) -> Iterator[inputs.Tweet]:
    chatter = cycle([post for number, post in enumerate(inputs.firehose(10_000)) if number % 100])
    return chain.from_iterable([post, *islice(chatter, 99)] for post in named)


def companies_of(posts: list[inputs.Tweet]) -> dict[str, str]:
    link = Linker(Settings()).link
    return {post["text"]: links[0].company for post in posts if (links := link(post["text"]))}


class Measured(NamedTuple):
    per_s: int
    played: Played
    spent_s: Counter[str]

    @property
    def costs(self) -> str:
        """The microseconds of CPU for each post."""
        costs = [("all", self.spent_s.total()), *self.spent_s.most_common()]
        return ", ".join(f"{name} {used_s / self.played.posts * 1e6:,.0f}" for name, used_s in costs)


def measure(
    rig: Rig, stores: Aged, code: str, variant: Variant, named: list[inputs.Tweet], seconds: float, **more: object
) -> Iterator[Measured]:
    """One submit to a copy of the aged store, fed at the variant's paces and then as fast as it reads."""
    posts = firehose(cycle(named)) if variant.is_firehose else cycle(named)
    companies = companies_of(named[: FIRST_POSTS + variant.warm_up + round(seconds * sum(variant.paces))])
    os.mkfifo(path := Path(tempfile.mkdtemp(dir=rig.folder), "posts.jsonl"))
    with stores.redis(code) as url, redis.Redis.from_url(url) as client:
        client.config_set("appendonly", "yes")
        settings = variant.settings | more | {"store": url, "source": path}
        if code == TODAY:
            rig.submit(**settings)
        else:
            submit_from(rig, stores.checkout(code), settings)
        with path.open("wb") as pipe, closing(PacedPipe(pipe, client, stores.end, rig.until, companies)) as paced:
            paced.play(posts, 100, FIRST_POSTS)  # Returns once every bolt has started.
            # A company's first post makes its owner read its past, which a long run pays only once.
            paced.play(posts, FLOOD_PER_S, variant.warm_up)
            runs = [(per_s, round(per_s * seconds)) for per_s in variant.paces]
            for per_s, number in (*runs, (FLOOD_PER_S, variant.flood)):
                before = cpu_s(rig, client)
                played = paced.play(posts, per_s, number)
                yield Measured(per_s, played, cpu_s(rig, client) - before)
            rig.kill()


@contextmanager
def open_benchmark(folder: Path, stores: Aged, codes: Sequence[str]) -> Iterator[tuple[Rig, list[inputs.Tweet]]]:
    """The cluster, and the posts to send through it."""
    # Another commit is installed from the network, which the rig cannot reach.
    for code in codes:
        stores.tickerstorm(code)
        stores.dump(code)
    named = list(aged.posts(DISTINCT_POSTS, stores.end, timedelta()))
    # A pause of this script's would pass for the topology's.
    gc.disable()
    with open_rig(folder) as rig:
        yield rig, named


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(VARIANTS))
@click.option("--against", metavar="COMMIT", help="Also measure this commit.")
@click.option("--seconds", default=30.0, show_default=True, help="How long each paced run lasts.")
@click.option("--parallelism", default="", help="As the setting, such as sentiment=2.")
@click.option("--batch-size", default="", help="As the setting.")
def main(names: tuple[str, ...], against: str | None, seconds: float, **settings: str) -> None:
    """Prints a table of Storm's throughput and latency for the named variants, or all of them."""
    codes = [TODAY, against] if against else [TODAY]
    click.echo("| topology | input | measured | µs of CPU a post |\n| --- | --- | --- | --- |")
    try:
        with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
            stores = Aged(Path(folder))
            with open_benchmark(Path(folder), stores, codes) as (rig, named):
                for variant, code in product(map(VARIANTS.__getitem__, names or VARIANTS), codes):
                    for one in measure(rig, stores, code, variant, named, seconds, **settings):
                        click.echo(f"| {variant.title}, {code} | {_described(one)} | {one.costs} |")
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None


def _described(measured: Measured) -> str:
    played = measured.played
    if measured.per_s == FLOOD_PER_S:
        return f"all that it takes | {played.per_s:,.0f} posts/s"
    latency = f"median {played.latency_ms(50):,.0f} ms, 99th percentile {played.latency_ms(99):,.0f} ms"
    return f"{measured.per_s:,} posts/s | {latency}, at {played.per_s:,.0f} posts/s"


if __name__ == "__main__":
    main()
