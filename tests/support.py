"""Real programs and small builders that many tests share."""

import os
import shutil
import sys
import time

import pytest
from click.testing import CliRunner

from tickerstorm.cli import main
from tools import redis_server

free_port = redis_server.free_port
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


def eventually(check, timeout_s=30):
    """Waits until `check` gives something true, and returns it."""
    deadline = time.monotonic() + timeout_s
    while not (result := check()):
        assert time.monotonic() < deadline, f"still not true after {timeout_s} s"
        time.sleep(0.02)
    return result


class RedisServer(redis_server.RedisServer):
    def start(self):
        require("redis-server")
        super().start()
