import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from stand_ins.market import Market
from tests.skips import NO_PUBLIC_DATA, SLOW, closing_line
from tests.support import RedisServer, run_cli
from tickerstorm.companies import Linker
from tickerstorm.settings import Settings
from tools import programs

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that a test starts from it.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Also run the tests that are marked slow.")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests mostly wait for a server, so `-n auto` starts two workers for each core."""
    return min(2 * (os.cpu_count() or 1), 8)


def is_whole_run(config):
    return config.args_source is not pytest.Config.ArgsSource.ARGS


def pytest_collection_modifyitems(config, items):
    """A run of all the tests leaves out the slow ones. Naming a file or a folder runs all of it."""
    if is_whole_run(config) and not config.getoption("slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason=SLOW))


def pytest_configure(config):
    """A run of all the tests first brings the programs that they need. Its parallel workers then find them."""
    programs.add_to_path()
    if is_whole_run(config) and not hasattr(config, "workerinput"):
        programs.bring()


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput") and (skipped := reporter.stats.get("skipped")):
        reporter.write_line(closing_line([report.longrepr[2] for report in skipped]))


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path_factory):
    """Keeps a developer's own settings and data out of the tests."""
    for name in [name for name in os.environ if name.startswith("TICKERSTORM_")]:
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    (home / "empty.toml").touch()
    monkeypatch.setenv("TICKERSTORM_CONFIG", str(home / "empty.toml"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))


@pytest.fixture(scope="session")
def public_data():
    if not os.environ.get("PUBLIC_DATA_DIR"):
        pytest.skip(NO_PUBLIC_DATA)
    return Path(os.environ["PUBLIC_DATA_DIR"])


@pytest.fixture(scope="session")
def linker():
    return Linker(Settings())


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture(params=["sqlite", "redis"])
def store_url(request, tmp_path):
    if request.param == "redis":
        return request.getfixturevalue("redis_server").url
    return f"sqlite:///{tmp_path / 'store.db'}"


@pytest.fixture
def cli():
    return run_cli


@pytest.fixture
def open_market(tmp_path):
    """Opens a `Market` on the given store, or on a new SQLite one, and closes it afterwards."""
    opened = []

    def open_one(url=None, **options):
        opened.append(Market(url or f"sqlite:///{tmp_path / f'market{len(opened)}.db'}", **options))
        return opened[-1]

    yield open_one
    for market in opened:
        market.store.close()
