"""Measures how long an update takes from the start of its commit to each of 200 clients of `tickerstorm serve`.

    python -m benchmarks.web [--clients N] [--seconds N] [--model NAME]

The service, the writer and the clients are three processes on this machine. In the busy runs, five more clients never
read, and another has full batches scored without a pause.
"""

import asyncio
import multiprocessing
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import click
import httpx
import numpy as np
import psutil

from stand_ins.market import Market, post
from tickerstorm.web.limits import MAX_BATCH_POSTS
from tools.redis_server import RedisServer

TARGET_MS = 250
COMPANIES = [f"C{n}" for n in range(2000)]
COMMITS_PER_S = 20
UPDATES_PER_COMMIT = 10
STALLED = 5

_UPDATE = b"event: update"


class Service(NamedTuple):
    port: int
    pid: int

    def cpu_s(self) -> float:
        """Without that of its scoring process."""
        return float(sum(psutil.Process(self.pid).cpu_times()[:2]))


def write(url: str, seconds: int) -> list[float]:
    """Commits at a steady rate. Gives the time at which each update's commit began."""
    market, choose = Market(url), random.Random(0)
    began: list[float] = []
    start = time.monotonic()
    for n in range(seconds * COMMITS_PER_S):
        posts = [post(companies=[one], id=uuid4().hex) for one in choose.sample(COMPANIES, UPDATES_PER_COMMIT)]
        entries, _ = market.admit(posts, batch_id=uuid4().hex)
        time.sleep(max(0.0, start + n / COMMITS_PER_S - time.monotonic()))
        began += [time.monotonic()] * UPDATES_PER_COMMIT
        market.owner.commit(entries)
    return began


async def connect(port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=4 << 20)
    writer.write(b"GET /api/stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
    await reader.readuntil(b"event: ready")
    return reader, writer


async def arrivals(reader: asyncio.StreamReader, expected: int) -> list[float]:
    """When each update came. They come in the order of their commits, and none may be left out."""
    times: list[float] = []
    tail = b""
    while len(times) < expected:
        data = await reader.read(1 << 20)
        if not data:
            raise click.ClickException("The service closed a stream.")
        times += [time.monotonic()] * (tail + data).count(_UPDATE)
        tail = (tail + data)[1 - len(_UPDATE) :]
    return times


async def score_batches(client: httpx.AsyncClient) -> None:
    posts = [{"text": f"$AAPL beats estimates by {n} cents while $F cuts its outlook"} for n in range(MAX_BATCH_POSTS)]
    while True:
        (await client.post("/api/score", json=posts)).raise_for_status()


async def measure(url: str, service: Service, clients: int, seconds: int, busy: bool) -> tuple[np.ndarray, float]:
    """Every client's delay for every update, in milliseconds, and the share of a core that serving them took."""
    port = service.port
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False) as client:
        (await client.post("/api/score", json={"text": "Loads the model"})).raise_for_status()
        streams = [await connect(port) for _ in range(clients + STALLED * busy)]
        for _, writer in streams[clients:]:
            writer.transport.pause_reading()  # type: ignore[attr-defined]
        scoring = asyncio.create_task(score_batches(client) if busy else asyncio.Event().wait())
        expected = seconds * COMMITS_PER_S * UPDATES_PER_COMMIT
        cpu_s = service.cpu_s()
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            written = asyncio.wrap_future(pool.submit(write, url, seconds))
            reading = [arrivals(reader, expected) for reader, _ in streams[:clients]]
            began, *came = await asyncio.wait_for(asyncio.gather(written, *reading), 10 * seconds + 60)
        cpu_s = service.cpu_s() - cpu_s
        if scoring.done():
            scoring.result()
        scoring.cancel()
        for _, writer in streams:
            writer.transport.abort()
    return (np.array(came) - np.array(began)) * 1000, cpu_s / seconds


@contextmanager
def served(url: str, model: str) -> Iterator[Service]:
    market = Market(url)
    market.feed([post(companies=[company]) for company in COMPANIES])
    market.store.close()
    command = [sys.executable, "-m", "tickerstorm", "serve", "--store", url, "--port", "0", "--model", model]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as service:
        try:
            said = service.stderr.readline() if service.stderr else ""
            if not (port := re.search(r"http://\S+:(\d+)", said)):
                raise click.ClickException(f"The service did not start: {said}")
            yield Service(int(port[1]), service.pid)
        finally:
            service.terminate()


@click.command()
@click.option("--clients", default=200)
@click.option("--seconds", default=15, help="For each of the four runs.")
@click.option("--model", default="context", help="The model that scores the batches.")
def main(clients: int, seconds: int, model: str) -> None:
    """Exits with 1 if a 99th percentile is over the target."""
    rate = COMMITS_PER_S * UPDATES_PER_COMMIT
    click.echo(f"| {clients} clients, {rate} updates/s | Median | p99 | Worst | Of a core | p99 < {TARGET_MS} ms |")
    click.echo("| --- | --- | --- | --- | --- | --- |")
    met = []
    with tempfile.TemporaryDirectory() as folder, RedisServer(Path(folder)) as redis:
        for name, url in (("SQLite", f"sqlite:///{folder}/store.db"), ("Redis", redis.url)):
            with served(url, model) as service:
                for busy in (False, True):
                    delays, core = asyncio.run(measure(url, service, clients, seconds, busy))
                    median, p99, worst = np.percentile(delays, [50, 99, 100])
                    met.append(p99 < TARGET_MS)
                    figures = f"{median:.0f} ms | {p99:.0f} ms | {worst:.0f} ms | {core:.0%}"
                    click.echo(f"| {name}{', busy' if busy else ''} | {figures} | {'yes' if met[-1] else '**no**'} |")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
