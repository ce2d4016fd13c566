"""A Redis Cluster on loopback, for tests and the fault drill: three primaries, each with a replica."""

import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import redis
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

PRIMARIES = 3

_WAIT_S = 90
_OPTIONS = (
    "--bind 127.0.0.1 --cluster-enabled yes --cluster-node-timeout 3000 --cluster-replica-validity-factor 0 "
    "--cluster-allow-replica-migration no --repl-diskless-sync-delay 0 --repl-ping-replica-period 1 --appendonly no"
)


class RedisCluster:
    def __init__(self, folder: Path, replicas: bool = True) -> None:
        self._folder = folder
        count = PRIMARIES * (1 + replicas)
        with ExitStack() as stack:
            probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2 * count)]
            ports = [probe.getsockname()[1] for probe in probes]
        self._bus = dict(zip(ports[:count], ports[count:], strict=True))
        self._nodes = {port: redis.Redis("127.0.0.1", port, protocol=2, decode_responses=True) for port in self._bus}
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    @property
    def url(self) -> str:
        """The address of a node that is up."""
        return self.url_of(next(iter(self._processes)))

    @staticmethod
    def url_of(*ports: int) -> str:
        return "redis://" + ",".join(f"127.0.0.1:{port}" for port in ports)

    def __enter__(self) -> Self:
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for port in list(self._processes):
            self._kill(port)

    def _start(self) -> None:
        ports = list(self._bus)
        for port in ports:
            (folder := self._folder / str(port)).mkdir(parents=True)
            own = ["--port", str(port), "--cluster-port", str(self._bus[port]), "--dir", str(folder), "--save", ""]
            command = [shutil.which("redis-server") or "redis-server", *_OPTIONS.split(), *own, "--logfile", "log"]
            self._processes[port] = subprocess.Popen(command)
        _until(lambda: all(node.ping() for node in self._nodes.values()))
        for place, port in enumerate(ports):
            if place < PRIMARIES:
                first, end = (REDIS_CLUSTER_HASH_SLOTS * n // PRIMARIES for n in (place, place + 1))
                self._ask(port, "ADDSLOTSRANGE", first, end - 1)
            self._ask(port, "SET-CONFIG-EPOCH", place + 1)
        for place, port in enumerate(ports):
            for other in ports[:place]:
                self._ask(port, "MEET", "127.0.0.1", other, self._bus[other])
        for replica, primary in zip(ports[PRIMARIES:], ports, strict=False):
            _until(lambda: self._ask(replica, "REPLICATE", self._ask(primary, "MYID")))  # noqa: B023
        _until(self._is_whole)

    def _ask(self, port: int, *words: object) -> Any:
        return self._nodes[port].execute_command("cluster", *words)

    def _replication(self, port: int) -> Any:
        return self._nodes[port].info("replication")

    def _is_whole(self) -> bool:
        """Whether the nodes that are up agree on who has each slot, and every replica follows its primary."""
        views = {
            str(sorted((*slots[:2], sorted(node[1] for node in slots[2:])) for slots in self._ask(port, "SLOTS")))
            for port in self._processes
        }
        states = [self._replication(port) for port in self._processes]
        return (
            len(views) == 1
            and all(state["role"] == "master" or state["master_link_status"] == "up" for state in states)
            and all("cluster_state:ok" in self._ask(port, "INFO") for port in self._processes)
            and {node[1] for slots in self._slots() for node in slots[2:]} == set(self._processes)
        )

    def _slots(self) -> Any:
        return self._ask(next(iter(self._processes)), "SLOTS")

    def primary_of(self, key: str) -> int:
        """The port of the primary that holds a key."""
        slot = key_slot(key.encode())
        return int(next(slots[2][1] for slots in self._slots() if slots[0] <= slot <= slots[1]))

    def url_beside(self, key: str) -> str:
        """The address of the primary that holds a key."""
        return self.url_of(self.primary_of(key))

    def replica_of(self, primary: int) -> int:
        return next(port for port in self._processes if self._replication(port).get("master_port") == primary)

    def cut_replication(self, primary: int) -> None:
        """From now on, what the primary confirms does not reach its replica, and is lost in a failover."""
        replica = self.replica_of(primary)
        self.wait_for_replica(primary)
        self._nodes[replica].config_set("masterauth", "not the password")
        self._nodes[primary].client_kill_filter(_type="replica")
        _until(lambda: self._replication(replica)["master_link_status"] == "down")

    def wait_for_replica(self, primary: int) -> None:
        replica, written = self.replica_of(primary), self._replication(primary)["master_repl_offset"]
        _until(lambda: self._replication(replica)["slave_repl_offset"] >= written)

    def fail_over(self, primary: int) -> None:
        """Kills a primary, and waits until the Cluster has put its replica in its place."""
        replica = self.replica_of(primary)
        self._kill(primary)
        _until(lambda: self._replication(replica)["role"] == "master" and self._is_whole())

    def move(self, key: str, between: Callable[[], object] = lambda: None) -> None:
        """Moves a key's slot to another primary, calling `between` while some of its keys are on each."""
        slot, source = key_slot(key.encode()), self.primary_of(key)
        primaries = [port for port in self._processes if self._replication(port)["role"] == "master"]
        target = next(port for port in primaries if port != source)
        target_id = self._ask(target, "MYID")
        self._ask(target, "SETSLOT", slot, "IMPORTING", self._ask(source, "MYID"))
        self._ask(source, "SETSLOT", slot, "MIGRATING", target_id)
        count = 1
        while keys := self._ask(source, "GETKEYSINSLOT", slot, count):
            self._nodes[source].migrate("127.0.0.1", target, keys, 0, 10_000)
            if count == 1:
                between()
            count = 100
        for port in dict.fromkeys([target, source, *primaries]):
            self._ask(port, "SETSLOT", slot, "NODE", target_id)

    def _kill(self, port: int) -> None:
        process = self._processes.pop(port)
        process.send_signal(signal.SIGKILL)
        process.wait()
        self._nodes[port].close()


def _until(check: Callable[[], object]) -> None:
    deadline = time.monotonic() + _WAIT_S
    while time.monotonic() < deadline:
        with suppress(redis.RedisError):
            if check():
                return
        time.sleep(0.05)
    raise TimeoutError(f"The Redis Cluster did not settle in {_WAIT_S} s.")
