"""Parses feeds and pages in processes of their own.

Some markup takes feedparser hours, inside one regular expression that stops every other thread. Only a process can
be ended in the middle of that.
"""

import contextlib
import os
import queue
import subprocess
import sys
import threading
from typing import cast

import msgspec

from tickerstorm.sources.feeds.download import TIMEOUT_S, BrokenFeed, Download
from tickerstorm.sources.feeds.entries import Page, ParsedFeed, Unreadable

MAX_PROCESSES = 3
"""One starts only when the others are busy."""

_answers = msgspec.json.Decoder(ParsedFeed | Page | Unreadable)


class ParserProcesses:
    """Safe to use from any thread."""

    def __init__(self, timeout_s: float = TIMEOUT_S) -> None:
        self._timeout_s = timeout_s
        self._idle: queue.LifoQueue[subprocess.Popen[bytes] | None] = queue.LifoQueue()
        for _ in range(MAX_PROCESSES):
            self._idle.put(None)
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._closed = False

    def feed(self, download: Download) -> ParsedFeed:
        """Raises `BrokenFeed` if nothing can be read."""
        return cast(ParsedFeed, self._parse(download, is_page=False))

    def page(self, download: Download) -> Page:
        """Raises `BrokenFeed` if nothing can be read."""
        return cast(Page, self._parse(download, is_page=True))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                _end(process)

    def _parse(self, download: Download, is_page: bool) -> ParsedFeed | Page:
        process = self._idle.get()
        try:
            if process is None or process.poll() is not None:
                process = self._replace(process)
            parsed = self._ask(process, msgspec.json.encode((is_page, download.body, download.content_type)))
        finally:
            self._idle.put(process)
        if isinstance(parsed, Unreadable):
            raise BrokenFeed(parsed.fault)
        return parsed

    def _replace(self, ended: "subprocess.Popen[bytes] | None") -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._closed:
                raise BrokenFeed("the source is closed")
            if ended:
                self._running.discard(ended)
                _end(ended)
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tickerstorm.sources.feeds.worker", str(self._timeout_s)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # On Storm, tickerstorm is not installed, and only this process's path leads to it.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
            self._running.add(process)
            return process

    def _ask(self, process: "subprocess.Popen[bytes]", question: bytes) -> ParsedFeed | Page | Unreadable:
        assert process.stdin and process.stdout
        try:
            process.stdin.write(question + b"\n")
            process.stdin.flush()
            return _answers.decode(process.stdout.readline())
        except (OSError, ValueError):
            _end(process)
            return Unreadable(f"its parser stopped, or took more than {self._timeout_s:g} s")


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with contextlib.suppress(OSError):
            pipe.close()
