"""Real programs and small builders that many tests share."""

import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from tickerstorm.cli import main

TICKERSTORM = [sys.executable, "-m", "tickerstorm"]


def run_cli(*arguments, input=None):
    """Runs a command in this process. An exception that a user would see as a traceback fails the test."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], input=input, catch_exceptions=False)


def require(program):
    """The program's path. Where it is missing the test is skipped, or fails in CI."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, timeout_s=30):
    """Waits until `check` gives something true, and returns it."""
    deadline = time.monotonic() + timeout_s
    while not (result := check()):
        assert time.monotonic() < deadline, f"still not true after {timeout_s} s"
        time.sleep(0.02)
    return result


class RedisServer:
    """A real Redis on a free loopback port, which keeps its data over `stop` and `start`."""

    def __init__(self, folder, *options):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        folder.mkdir(parents=True, exist_ok=True)
        self._command = [require("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port)]
        self._command += ["--dir", str(folder), "--save", "", "--appendonly", "yes", *options]

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.PIPE, text=True)
        assert any("ready to accept connections" in line.lower() for line in self._process.stdout)

    def stop(self):
        self._process.terminate()
        self._process.wait()
        self._process.stdout.close()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
