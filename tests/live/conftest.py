import subprocess

import pytest

from stand_ins.bluesky_server import BlueskyServer
from stand_ins.edgar_server import EdgarServer
from stand_ins.feed_server import FeedServer
from stand_ins.halts_server import HaltsServer
from stand_ins.tickertick_server import TickerTickServer
from stand_ins.x_server import XServer
from tests.live.support import Clock, MemoryNotebook, Reader
from tests.support import TICKERSTORM
from tickerstorm.settings import Settings
from tickerstorm.sources.bluesky import BlueskySource
from tickerstorm.sources.edgar import EdgarSource
from tickerstorm.sources.news import NewsSource
from tickerstorm.sources.x import XSource


def _standing_in(server, monkeypatch):
    """Runs a server, with the variables set that point a source to it."""
    with server as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def x(monkeypatch):
    yield from _standing_in(XServer(), monkeypatch)


@pytest.fixture
def bluesky(monkeypatch):
    yield from _standing_in(BlueskyServer(), monkeypatch)


@pytest.fixture
def news():
    with FeedServer() as server:
        yield server


@pytest.fixture
def edgar(monkeypatch):
    yield from _standing_in(EdgarServer(), monkeypatch)


@pytest.fixture
def halts(monkeypatch):
    yield from _standing_in(HaltsServer(), monkeypatch)


@pytest.fixture
def tickertick(monkeypatch):
    yield from _standing_in(TickerTickServer(), monkeypatch)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def notebook():
    return MemoryNotebook()


@pytest.fixture
def start(request, notebook, clock):
    def started(kind, position=None, stall_s=60, clock=clock, **settings):
        source = kind(Settings.load(**{"source": getattr(kind, "name", "own")} | settings), notebook, clock, stall_s)
        request.addfinalizer(source.close)
        source.start(position)
        return Reader(source)

    return started


@pytest.fixture
def start_x(x, start):
    return lambda watch="AAPL,TSLA", **options: start(XSource, watch=watch, **options)


@pytest.fixture
def start_bluesky(bluesky, start):
    return lambda **options: start(BlueskySource, **options)


@pytest.fixture
def start_news(news, start):
    """Polls the server's feeds each minute of the test's clock."""
    return lambda feeds=None, **options: start(
        NewsSource, feeds=feeds or news.environment["TICKERSTORM_FEEDS"] or news.address(), **options
    )


@pytest.fixture
def start_edgar(edgar, start):
    return lambda **options: start(EdgarSource, feed_interval_s=60, **options)


@pytest.fixture
def run(request, monkeypatch):
    monkeypatch.setenv("TICKERSTORM_MODEL", "words")

    def started(*arguments, **options):
        process = subprocess.Popen(
            [*TICKERSTORM, "run", "--no-serve", *map(str, arguments)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        request.addfinalizer(lambda: (process.kill(), process.wait(), process.stderr.close()))
        return process

    return started
