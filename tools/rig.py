"""A cluster, a Redis and a copy of the project on a private network, for the tests, the drill and the benchmark."""

import os
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import psutil
import redis
from streamparse.thrift import KillOptions, Nimbus
from thriftpy2.rpc import client_context
from thriftpy2.thrift import TException
from thriftpy2.transport import TFramedTransportFactory

from tickerstorm.errors import StoreUnavailable, TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.state.keys import SHARDS
from tickerstorm.store import Store, open_store
from tickerstorm.store.redis_keys import Keys
from tools.cluster import NIMBUS_PORT, Cluster
from tools.install import CHECKOUT, install_storm, install_virtualenv, run
from tools.isolation import private_network
from tools.redis_server import RedisServer

T = TypeVar("T")

PATIENCE_S = 400
_PROJECT = ("bolts", "spouts", "src", "stormkit", "tickerstorm", "topologies", "virtualenvs")
_PROJECT_FILES = ("config.json", "config.production.json", "project.clj")


class Rig:
    """Commands run in `project`, a copy of the checkout, so that one run builds one jar and leaves nothing behind."""

    def __init__(self, folder: Path, cluster: Cluster, server: RedisServer) -> None:
        self.folder, self.cluster, self.redis = folder, cluster, server
        self.project = copy_project(folder / "project")
        self._runs = 0

    def fresh_store(self, url_for: Callable[[Keys], str] | None = None) -> tuple[dict[str, str], Store]:
        """The settings of an empty store under a prefix of its own, and that store."""
        self._runs += 1
        prefix = f"run{self._runs}"
        settings = {"store": url_for(Keys(prefix)) if url_for else self.redis.url, "redis_prefix": prefix}
        return settings, open_store(Settings(store=settings["store"], redis_prefix=settings["redis_prefix"]))

    def empty_redis(self) -> None:
        with redis.Redis.from_url(self.redis.url) as client:
            client.flushall()
            with suppress(redis.ResponseError):  # A rewrite may be under way.
                client.bgrewriteaof()

    def environment(self, settings: Mapping[str, object]) -> dict[str, str]:
        """This process's variables, with these settings in place of the developer's own."""
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("TICKERSTORM_", "STREAMPARSE_"))}
        given = {f"TICKERSTORM_{name.upper()}": str(value) for name, value in settings.items()}
        return kept | given | {"TICKERSTORM_CONFIG": os.devnull, "PYTHONPATH": str(self.project), "LEIN_ROOT": "1"}

    def run(self, module: str, *arguments: str | Path, **settings: object) -> str:
        return run(sys.executable, "-m", module, *arguments, cwd=self.project, env=self.environment(settings))

    def submit(self, *flags: str, **settings: object) -> str:
        return self.run("streamparse.cli.sparse", "submit", *flags, **settings)

    def kill(self) -> None:
        """Kills any topology with no time to drain, and returns once its workers have gone."""
        transport = TFramedTransportFactory()
        with client_context(Nimbus, "127.0.0.1", NIMBUS_PORT, trans_factory=transport, socket_timeout=60_000) as nimbus:

            def is_empty() -> bool:
                topologies = nimbus.getClusterInfo().topologies
                for topology in [topology for topology in topologies if topology.status != "KILLED"]:
                    # A Nimbus that has just started lists a topology some time before it will act on it.
                    with suppress(TException):
                        nimbus.killTopologyWithOpts(topology.name, KillOptions(wait_secs=0))
                return not topologies

            self.until(is_empty)
        self.until(lambda: not self.workers())

    def processes(self, marker: str) -> list[psutil.Process]:
        """The supervisors' processes that have this in their command line."""
        found = []
        for supervisor in self.cluster.supervisors:
            for process in self.cluster.processes(supervisor):
                with suppress(psutil.Error):
                    if marker in " ".join(process.cmdline()):
                        found.append(process)
        return found

    def workers(self) -> list[psutil.Process]:
        launchers = self.processes("LogWriter")
        return [jvm for jvm in self.processes("daemon.worker.Worker") if jvm not in launchers]

    def logs(self) -> str:
        return "".join(log.read_text(errors="replace") for log in sorted(self.cluster.folder.glob("*/logs/**/*.log")))

    def until(self, check: Callable[[], T | None], timeout_s: float = PATIENCE_S) -> T:
        """Waits until `check` gives something true, through any outage of the store."""
        deadline = time.monotonic() + timeout_s
        while time.monotonic() < deadline:
            with suppress(StoreUnavailable):
                if result := check():
                    return result
            time.sleep(0.1)
        errors = [line[:300] for line in self.logs().splitlines() if " ERROR " in line or "Error" in line]
        raise TickerstormError(
            "\n".join([f"Still waiting after {timeout_s:g} s. The logs' last errors:", *errors[-20:]])
        )


def finished(store: Store) -> bool:
    """Whether a recording is all committed in the store's present epoch, and every company's update is up to date."""
    beats, header = store.heartbeats(), store.header()
    if not (beats and header and (beats[0].source.state, beats[0].epoch) == ("finished", header.epoch)):
        return False
    fences = store.fences(range(SHARDS), header.epoch).values()
    return all((fence.epoch, fence.revision) == (header.epoch, header.revision) for fence in fences if fence.offset)


def posts_in(store: Store) -> int:
    return sum(store.counts().values())


def copy_project(target: Path) -> Path:
    for name in _PROJECT:
        shutil.copytree(CHECKOUT / name, target / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in _PROJECT_FILES:
        shutil.copy(CHECKOUT / name, target)
    return target


@contextmanager
def open_rig(folder: Path, worker_environment: Mapping[str, str] | None = None) -> Iterator[Rig]:
    """Two supervisors that cannot see the checkout. `folder` must be outside it, as must any recording."""
    install_storm()
    install_virtualenv()
    own = {name: "" for name in os.environ if name.startswith("TICKERSTORM_")}
    cluster = Cluster(folder / "cluster", 2, own | dict(worker_environment or {}))
    with private_network(), RedisServer(folder / "redis") as server:
        # The daemons have sessions of their own, so only `stop` ends them.
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            cluster.start(hide_checkout=True)
            yield Rig(folder, cluster, server)
        finally:
            cluster.stop()
            signal.signal(signal.SIGTERM, usual)
