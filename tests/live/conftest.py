import pytest

from tests.live.bluesky_server import BlueskyServer
from tests.live.support import Clock, MemoryNotebook, Reader
from tests.live.x_server import XServer
from tickerstorm.settings import Settings
from tickerstorm.sources.bluesky import BlueskySource
from tickerstorm.sources.x import XSource


@pytest.fixture
def x(monkeypatch):
    with XServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def bluesky(monkeypatch):
    with BlueskyServer() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def notebook():
    return MemoryNotebook()


@pytest.fixture
def start(request, notebook, clock):
    def started(kind, position=None, stall_s=60, clock=clock, **settings):
        source = kind(Settings.load(**settings), notebook, clock, stall_s)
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
