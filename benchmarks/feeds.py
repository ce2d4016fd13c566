"""Measures what it costs to poll feeds that do not change: `python -m benchmarks.feeds [--feeds N] [--minutes N]`.

The stand-in server runs in another process, over TLS, and every request makes a connection of its own. The time is
that of the news source and its parsers, after each feed has been read once. It needs Linux or macOS, and openssl.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

import click
import psutil

from stand_ins.feed_server import FeedServer
from stand_ins.http_server import self_signed
from tickerstorm.settings import Settings
from tickerstorm.sources.news import NewsSource
from tickerstorm.store import store_or_throwaway

TARGET_CORES = 0.1
ITEMS = 20
INTERVAL_S = 60


def _serve(folder: Path, feeds: int, validators: bool, parent: Connection) -> None:
    tls, certificate = self_signed(folder)
    with FeedServer(tls=tls) as server:
        server.validators = validators
        for feed in range(feeds):
            for number in range(ITEMS):
                server.publish(f"Made-up headline {number}", f"wire{feed}", summary="A made-up summary. " * 30)
        parent.send((server.environment["TICKERSTORM_FEEDS"], str(certificate)))
        server.stopping.wait()


def _cpu_s(but: int | None) -> float:
    processes = [psutil.Process(), *psutil.Process().children()]
    return sum(sum(process.cpu_times()[:2]) for process in processes if process.pid != but)


def _measure(feeds: int, minutes: int, validators: bool) -> float:
    ours, theirs = multiprocessing.Pipe()
    with tempfile.TemporaryDirectory() as folder, store_or_throwaway(Settings()) as store:
        server = multiprocessing.Process(target=_serve, args=(Path(folder), feeds, validators, theirs), daemon=True)
        server.start()
        addresses, os.environ["REQUESTS_CA_BUNDLE"] = ours.recv()
        source = NewsSource(Settings(feeds=addresses, feed_interval_s=INTERVAL_S), store)
        source.start(None)
        posts, first_s = 0, _cpu_s(server.pid)
        while posts < feeds * ITEMS:
            if source.health().figures["broken_feeds"]:
                sys.exit(source.health().detail)
            if batch := source.poll(200, 0.05):
                posts += len(batch.posts)
                source.committed(batch.position or "0")
        before_s, began, asked = _cpu_s(server.pid), time.monotonic(), source.health().figures["requests"]
        while source.health().figures["requests"] < asked + minutes * feeds:
            if batch := source.poll(200, 0.05):
                posts += len(batch.posts)
        spent_s, wall_s, health = _cpu_s(server.pid) - before_s, time.monotonic() - began, source.health()
        source.close()
        server.kill()
    if health.figures["broken_feeds"] or posts != feeds * ITEMS:
        sys.exit(f"The feeds gave {posts:,} posts for {feeds * ITEMS:,} items. {health.detail}")
    cores = spent_s / min(wall_s, minutes * INTERVAL_S)
    answer = "304 Not Modified" if validators else "the same feed again"
    click.echo(f"| {answer} | {before_s - first_s:.1f} | {1000 * spent_s / (minutes * feeds):.1f} | {cores:.3f} |")
    return cores


@click.command()
@click.option("--feeds", default=500, show_default=True)
@click.option("--minutes", default=2, show_default=True, help="For each kind of server.")
def main(feeds: int, minutes: int) -> None:
    """Fails if polling takes more than a tenth of a core."""
    click.echo("| the server answers | first reading, s of CPU | ms of CPU a poll | share of a core |")
    click.echo("| --- | --- | --- | --- |")
    sys.exit(max(_measure(feeds, minutes, validators) for validators in (True, False)) > TARGET_CORES)


if __name__ == "__main__":
    main()
