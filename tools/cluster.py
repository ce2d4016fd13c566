"""A real Storm cluster on this machine, without Docker: `python -m tools.cluster start`."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

import click
import psutil

from tickerstorm.errors import TickerstormError
from tools.install import CACHE, CHECKOUT, FILES, install_storm, install_virtualenv
from tools.isolation import OPEN_PORTS, hiding

ZOOKEEPER_PORT = 2181
NIMBUS_PORT = 6627
FIRST_WORKER_PORT = 6700
SLOTS = 2
START_TIMEOUT_S = 240

_MAIN_CLASSES = {
    "zookeeper": ["org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain", "conf/zoo.cfg"],
    "nimbus": ["org.apache.storm.daemon.nimbus.Nimbus"],
    "supervisor": ["org.apache.storm.daemon.supervisor.Supervisor"],
}
# Five or more JVMs share a few cores, so these start quickly and run few threads of their own.
_LEAN_JVM = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.net.preferIPv4Stack=true"]


class Cluster:
    """ZooKeeper, Nimbus and supervisors, each with a home of its own in `folder`.

    Workers get `environment` on top of this process's, and a virtualenv that holds only the pinned dependencies.
    """

    def __init__(self, folder: Path, supervisors: int = 2, environment: Mapping[str, str] | None = None) -> None:
        self.folder = folder.resolve()
        self.supervisors = [f"supervisor-{number}" for number in range(supervisors)]
        self._environment = dict(environment or {})

    def start(self, hide_checkout: bool = False) -> None:
        """Starts an empty cluster, and returns when Nimbus knows of every supervisor."""
        if _listening(ZOOKEEPER_PORT) or _listening(NIMBUS_PORT):
            raise TickerstormError(f"Port {ZOOKEEPER_PORT} or {NIMBUS_PORT} is in use. Is a cluster running already?")
        if not shutil.which("java"):
            raise TickerstormError("Java is not installed. Storm 2.8 needs Java 17 or later.")
        try:
            for name in ("zookeeper", "nimbus", *self.supervisors):
                self._furnish(name)
                self.launch(name, hiding(CHECKOUT) if hide_checkout and name in self.supervisors else [])
                if name == "zookeeper":
                    self._await(name, ZOOKEEPER_PORT)
            self._await("nimbus", NIMBUS_PORT)
            for name in self.supervisors:
                self._await(name, self._port(name))
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Ends every daemon, with the workers and their Python processes, which would outlive a supervisor."""
        for pid_file in sorted(self.folder.glob("*/pid"), reverse=True):
            self.kill(pid_file.parent.name)

    def restart_nimbus(self) -> None:
        self.kill("nimbus")
        self.launch("nimbus")
        self._await("nimbus", NIMBUS_PORT)

    def launch(self, name: str, prefix: list[str] | None = None) -> None:
        home, kind = self.folder / name, name.partition("-")[0]
        properties = {
            "storm.home": home,
            "storm.log.dir": home / "logs",
            "daemon.name": kind,
            "logfile.name": f"{kind}.log",
            "log4j.configurationFile": home / "log4j2" / "cluster.xml",
        }
        command = ["java", "-Xmx512m", *_LEAN_JVM, *(f"-D{key}={value}" for key, value in properties.items())]
        command += ["-cp", f"{home}/lib/*:{home}/conf", *_MAIN_CLASSES[kind]]
        environment = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "VIRTUAL_ENV")}
        environment |= self._environment | {"PATH": f"{install_virtualenv() / 'bin'}:{os.environ['PATH']}"}
        with (home / "logs" / "output.log").open("ab") as output:
            pid = subprocess.Popen(
                [*(prefix or []), *command],
                cwd=home,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            ).pid
        (home / "pid").write_text(str(pid))

    def kill(self, name: str) -> None:
        while processes := self.processes(name):
            for process in processes:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.1)

    def processes(self, name: str) -> list[psutil.Process]:
        """A daemon and all that it started. The working directory tells them from a later owner of the same id."""
        home = self.folder / name
        session = int((home / "pid").read_text())
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                if os.getsid(process.pid) == session and Path(process.cwd()).is_relative_to(home):
                    found.append(process)
        return found

    def _port(self, supervisor: str) -> int:
        return NIMBUS_PORT + 1 + self.supervisors.index(supervisor)

    def _furnish(self, name: str) -> None:
        home = self.folder / name
        shutil.rmtree(home, ignore_errors=True)
        shutil.copytree(FILES, home / "log4j2", ignore=shutil.ignore_patterns("pom.xml"))
        for folder in ("conf", "logs"):
            (home / folder).mkdir()
        for folder in ("lib", "lib-worker"):
            (home / folder).symlink_to(install_storm() / folder)
        if name == "zookeeper":
            lines = [f"dataDir={home / 'data'}", f"clientPort={ZOOKEEPER_PORT}", "clientPortAddress=127.0.0.1"]
            (home / "conf" / "zoo.cfg").write_text("\n".join([*lines, "admin.enableServer=false", "forceSync=no"]))
            return
        conf = {
            "storm.zookeeper.servers": ["127.0.0.1"],
            "nimbus.seeds": ["127.0.0.1"],
            "storm.local.hostname": "127.0.0.1",
            "storm.local.dir": str(home / "data"),
            "nimbus.monitor.freq.secs": 2,
            "supervisor.monitor.frequency.secs": 1,
            "worker.heartbeat.frequency.secs": 5,
            "worker.childopts": " ".join(["-Xmx%HEAP-MEM%m", *_LEAN_JVM]),
        }
        if name in self.supervisors:
            first = FIRST_WORKER_PORT + SLOTS * self.supervisors.index(name)
            conf["supervisor.slots.ports"] = list(range(first, first + SLOTS))
            conf["supervisor.thrift.port"] = self._port(name)
        (home / "conf" / "storm.yaml").write_text(json.dumps(conf, indent=2))  # JSON is YAML

    def _await(self, name: str, port: int) -> None:
        deadline = time.monotonic() + START_TIMEOUT_S
        while not _listening(port):
            time.sleep(0.5)
            if time.monotonic() > deadline or not self.processes(name):
                raise TickerstormError(f"{name} did not start. Its logs are in {self.folder / name / 'logs'}.")


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@click.command()
@click.argument("action", type=click.Choice(["install", "start", "stop"]))
@click.option("--supervisors", default=2, type=click.IntRange(1, 50), show_default=True, help="Each has two slots.")
@click.option("--folder", default=CACHE / "cluster", type=Path, show_default=True, help="For state and logs.")
def main(action: str, supervisors: int, folder: Path) -> None:
    """Installs, starts or stops a local Storm cluster. `start` installs what is missing."""
    cluster = Cluster(folder, supervisors)
    try:
        if action == "stop":
            cluster.stop()
            return
        install_storm()
        install_virtualenv()
        if action == "start":
            click.secho(f"Warning: {OPEN_PORTS}", fg="yellow", err=True)
            cluster.start()
            click.echo(f"Nimbus is at 127.0.0.1:{NIMBUS_PORT}. Logs are in {cluster.folder}/*/logs.", err=True)
    except TickerstormError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
