"""Measures the Bluesky path on one core: websocket, filter, follower look-ups, every step, and the store.

    PUBLIC_DATA_DIR=... python -m benchmarks.bluesky [--frames N] [--model NAME] [--store URL]

The stand-in server runs in another process and sends a backfill as fast as it is read. Frames are made up around
real texts: tweets on general subjects, and tweets about stocks.
"""

import gzip
import json
import multiprocessing
import os
import random
import resource
import sys
import time
from collections.abc import Sequence
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path

import click

from stand_ins.bluesky_server import POST, REPOST, BlueskyServer
from tickerstorm.pipeline.embedded import Engine
from tickerstorm.settings import Settings
from tickerstorm.sources.bluesky import BlueskySource
from tickerstorm.store import store_or_throwaway

TARGET_PER_S = 10_000
FLAT_MB = 20
"""The most that peak memory may grow over the second half of a run. The caches fill in the first 3 million frames."""

SPAN_S = 2 * 3600
AUTHORS = 200_000
ROUND = 20
"""Of every twenty frames, nine are posts, ten are reposts of the posts before them, and one is a deletion."""


class Frames:
    """A stream's history, made as it is read, in the form that the stand-in keeps."""

    def __init__(self, count: int, chatter: Sequence[str], stocks: Sequence[str], stock_share: float) -> None:
        self._count, self._start_us = count, int((time.time() - SPAN_S) * 1e6)
        self._chatter, self._stocks, self._stock_share = chatter, stocks, stock_share
        self._random = random.Random(0)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> tuple[int, str, str]:
        turn, time_us = number % ROUND, self._start_us + number * SPAN_S * 10**6 // self._count
        collection = REPOST if 9 <= turn < 19 else POST
        commit: dict[str, object] = {"rev": "3" * 13, "operation": "create", "collection": collection}
        commit["rkey"] = f"{number:013}"
        record: dict[str, object] = {"$type": collection, "createdAt": "2026-03-02T14:31:07.000Z"}
        if turn < 9:
            texts = self._stocks if self._random.random() < self._stock_share else self._chatter
            commit |= {"record": record | {"text": self._random.choice(texts)}, "cid": "b" * 59}
        elif turn < 19:
            original = number - turn + self._random.randrange(9)
            subject = {"cid": "b" * 59, "uri": f"at://{_author(original)}/{POST}/{original:013}"}
            commit |= {"record": record | {"subject": subject}, "cid": "b" * 59}
        else:
            commit["operation"] = "delete"
        frame = {"did": _author(number), "time_us": time_us, "kind": "commit", "commit": commit}
        return time_us, collection, json.dumps(frame, ensure_ascii=False)


def _author(number: int) -> str:
    return f"did:plc:{number % AUTHORS:024}"


def _texts(path: Path) -> list[str]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        return [json.loads(line)["text"] for line in islice(lines, 20_000)]


def _serve(pipe: Connection, data: Path, count: int, stock_share: float) -> None:
    chatter, stocks = _texts(next(data.glob("dev/language.*"))), _texts(data / "market/tweets.jsonl.gz")
    with BlueskyServer(history=Frames(count, chatter, stocks, stock_share)) as server:
        server.api.followers = {_author(number): number % 5000 for number in range(AUTHORS)}
        pipe.send((server.url, server.api.url))
        pipe.recv()


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


@click.command(help=__doc__)
@click.option("--data", envvar="PUBLIC_DATA_DIR", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--frames", default=6_000_000, type=click.IntRange(1000), show_default=True)
@click.option("--stock-share", default=0.005, show_default=True, help="The share of posts that are about stocks.")
@click.option("--model", default=Settings().model, show_default=True)
@click.option("--store", metavar="URL", help="An empty store (default: a throwaway SQLite file).")
def main(data: Path, frames: int, stock_share: float, model: str, store: str | None) -> None:
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=_serve, args=(theirs, data, frames, stock_share), daemon=True).start()
    theirs.close()
    url, api_url = ours.recv()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    settings = Settings.load(bluesky_url=url, bluesky_api_url=api_url, model=model, store=store)
    peaks: list[float] = []

    with store_or_throwaway(settings) as opened:
        source = BlueskySource(settings, opened)
        engine = Engine(settings, opened, [source])

        def on_batch() -> None:
            figures = source.health().figures
            while len(peaks) < figures["frames"] * 4 // frames:
                peaks.append(_peak_mb())
            source.finished = engine.fates.total() >= frames

        began_cpu, began = time.process_time(), time.monotonic()
        engine.run(on_batch)
        cpu_s, wall_s = time.process_time() - began_cpu, time.monotonic() - began

    print(f"{frames:,} frames, model {model}: {', '.join(f'{n:,} {fate}' for fate, n in engine.fates.most_common())}")
    print(f"{frames / cpu_s:,.0f} frames per second of CPU; {frames / wall_s:,.0f} by the wall clock")
    print(f"peak memory after each quarter: {', '.join(f'{peak:.0f}' for peak in peaks)} MB")
    if frames / cpu_s < TARGET_PER_S or peaks[-1] - peaks[1] > FLAT_MB:
        raise click.ClickException(f"The target is {TARGET_PER_S:,} frames a second, growing under {FLAT_MB} MB.")


if __name__ == "__main__":
    main()
