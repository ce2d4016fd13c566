"""A real Redis on loopback, for tests, the fault drill and benchmarks."""

import socket
import subprocess
from pathlib import Path
from typing import Self


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class RedisServer:
    """Listens on a free port, and keeps its data over `stop` and `start`."""

    def __init__(self, folder: Path, *options: str) -> None:
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        folder.mkdir(parents=True, exist_ok=True)
        self._command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port)]
        self._command += ["--dir", str(folder), "--save", "", "--appendonly", "yes"]
        self._command += ["--repl-diskless-sync-delay", "0", *options]

    def start(self) -> None:
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True)
        if not any("ready to accept connections" in line.lower() for line in self.process.stdout or ()):
            raise RuntimeError(f"Redis did not start: {' '.join(self._command)}")

    def stop(self) -> None:
        with self.process:
            self.process.terminate()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
