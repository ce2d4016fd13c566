"""Measures the time from a feed's reply to the receiver: `python -m benchmarks.delivery [--store URL] [--model NAME]`.

`tickerstorm run` polls a local feed, and sends to a local webhook and a local ntfy server. The clock starts as the feed
begins the first reply that lists an item. A store that is given may have been filled by a replay, and is taken over.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import click

from stand_ins.feed_server import FeedServer, item, rss
from stand_ins.phone_server import PhoneServer
from tickerstorm.delivery.courier import MAX_PER_MINUTE

TARGET_S = 2.0
TICKERS = ("AAPL", "MSFT", "NVDA", "TSLA", "PFE", "BA", "KO", "NKE", "INTC", "DIS")
GAP_S = 60 / MAX_PER_MINUTE + 0.5
"""Alerts that come faster are gathered on purpose."""


class _Feed:
    def __init__(self) -> None:
        self.items = [item("A made-up item of the backlog")]
        self.first_listed: dict[int, float] = {}
        """When a reply first had this many items."""

    def __call__(self, handler: Any) -> None:
        items = self.items
        self.first_listed.setdefault(len(items), time.monotonic())
        handler.answer(200, rss("Wire", items), {"Content-Type": "application/rss+xml"})


def _wait_for(check: Callable[[], object], run: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 120
    while not check():
        if run.poll() is not None or time.monotonic() > deadline:
            sys.exit("The run ended, or an item never arrived.")
        time.sleep(0.01)


@click.command()
@click.option("--store", metavar="URL", help="Default: a new SQLite file.")
@click.option("--model", default="context")
def main(store: str | None, model: str) -> None:
    feed = _Feed()
    with tempfile.TemporaryDirectory() as folder, FeedServer() as news, PhoneServer() as hook, PhoneServer() as phone:
        news.answers["wire"] = feed
        environment = {
            **news.environment,
            "TICKERSTORM_WEBHOOK_URL": hook.webhook,
            "TICKERSTORM_NOTIFY_URL": phone.address,
            "TICKERSTORM_STORE": store or f"sqlite:///{folder}/store.db",
            "TICKERSTORM_ALERTS": json.dumps([{"name": "any", "above": 0, "companies": TICKERS}]),
        }
        command = ["tickerstorm", "run", "--no-serve", "--take-store", "--source", "news", "--model", model]
        run = subprocess.Popen([sys.executable, "-m", *command], env=os.environ | environment)
        try:
            _wait_for(lambda: feed.first_listed, run)
            for sent, ticker in enumerate(TICKERS, 1):
                time.sleep(GAP_S)
                feed.items = [item(f"${ticker} shares plunge after a made-up profit warning"), *feed.items]
                _wait_for(lambda: min(len(hook.tries), len(phone.tries)) >= sent, run)  # noqa: B023
        finally:
            run.terminate()
            run.wait()
    click.echo(f"| From a feed's reply to | Median | Slowest of {len(TICKERS)} |\n| --- | --- | --- |")
    slowest_s = 0.0
    for name, receiver in (("a webhook", hook), ("ntfy", phone)):
        taken = [at - feed.first_listed[listed] for listed, at in enumerate(receiver.tries, 2)]
        slowest_s = max(slowest_s, *taken)
        click.echo(f"| {name} | {statistics.median(taken):.2f} s | {max(taken):.2f} s |")
    if slowest_s >= TARGET_S:
        sys.exit(f"The target of {TARGET_S:g} s is missed.")


if __name__ == "__main__":
    main()
