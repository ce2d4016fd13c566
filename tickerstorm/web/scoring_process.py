"""Scores requests in a process of its own, where a batch cannot hold the interpreter's lock against live updates."""

import multiprocessing
import signal
from contextlib import suppress
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import msgspec

from tickerstorm.companies.loading import Added
from tickerstorm.errors import TickerstormError
from tickerstorm.pipeline.steps import Steps
from tickerstorm.settings import Settings
from tickerstorm.sources.formats import plain_post
from tickerstorm.sources.formats.items import MAX_TEXT_CHARS, Malformed, decode_json

Answer = tuple[int, bytes]
"""An HTTP status and its JSON."""

_any = msgspec.json.Decoder()


class ScoringProcess:
    """Starts its process for the first request, and again if it has died. Ask one thing at a time."""

    def __init__(self, settings: Settings, batch_posts: int) -> None:
        self._arguments = settings, batch_posts
        self._process: BaseProcess | None = None
        self._closed = False

    def ask(self, body: bytes, added: Added) -> Answer:
        """`added` are the companies that the user has added."""
        if self._closed:
            return _refused(503, "The service is stopping.")
        if self._process is None or not self._process.is_alive():
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            process = context.Process(target=_work, args=(theirs, *self._arguments), name="scoring", daemon=True)
            process.start()
            theirs.close()
            self._process = process
        try:
            self._pipe.send((body, added))
            answer: Answer = self._pipe.recv()
        except (EOFError, OSError):
            self._kill()
            return _refused(503, "The scoring process stopped: try again, and see the service's log if it recurs.")
        return answer

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _kill(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.join()


def _work(pipe: Connection, settings: Settings, batch_posts: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    steps = Steps(settings)
    with suppress(EOFError, ConnectionError):
        while True:
            body, added = pipe.recv()
            pipe.send(_answer(steps, body, added, batch_posts))


def _answer(steps: Steps, body: bytes, added: Added, batch_posts: int) -> Answer:
    try:
        given = decode_json(_any, body.decode("utf-8-sig"))
    except (Malformed, UnicodeDecodeError):
        return _refused(400, 'The body is not JSON in UTF-8: send {"text": "$AAPL beats estimates"}, or a list.')
    many = isinstance(given, list)
    if many and len(given) > batch_posts:
        return _refused(413, f"The list has {len(given):,} posts: send at most {batch_posts:,} at a time.")
    now, posts = datetime.now(UTC), []
    for index, fields in enumerate(given if many else [given]):
        try:
            posts.append(plain_post(fields, now, steps.settings.date_order))
        except TickerstormError as error:
            text = fields.get("text") if isinstance(fields, dict) else None
            too_long = isinstance(text, str) and len(text) > MAX_TEXT_CHARS
            return _refused(413 if too_long else 422, f"At index {index}: {error}" if many else str(error))
    try:
        steps.find_also(added)
        steps.loaded()
    except TickerstormError as error:
        return _refused(503, str(error))
    lines = [steps.line(post) for post in posts]
    return 200, msgspec.json.encode(lines if many else lines[0])


def _refused(status: int, detail: str) -> Answer:
    return status, msgspec.json.encode({"detail": detail})
