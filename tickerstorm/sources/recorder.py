"""Keeps what a source gives, in gzip files of JSON lines that `replay` reads."""

import os
import re
import struct
import time
import zlib
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from tickerstorm.errors import TickerstormError
from tickerstorm.records import Batch, SourceHealth
from tickerstorm.sources.base import Source

ROTATE_S = 3600
ROTATE_BYTES = 64 * 2**20

_encoder = msgspec.json.Encoder()


class Recorder:
    """A `Source` that writes each batch of another before handing it on. File names sort in order of time."""

    def __init__(self, source: Source, folder: str | os.PathLike[str], clock: Callable[[], float] = time.time) -> None:
        self.name, self.mode = source.name, source.mode
        self._source, self._folder, self._clock = source, Path(folder).expanduser(), clock
        self._file: _WholeGzip | None = None
        self._period = 0
        self._hours: set[int] = set()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._refusal(error) from None

    def start(self, position: str | None) -> None:
        self._source.start(position)

    def poll(self, limit: int, wait_s: float) -> Batch | None:
        batch = self._source.poll(limit, wait_s)
        if batch is not None:
            try:
                self._record(batch)
            except OSError as error:
                raise self._refusal(error) from None
        return batch

    def committed(self, position: str) -> None:
        self._source.committed(position)

    @property
    def finished(self) -> bool:
        return self._source.finished

    def health(self) -> SourceHealth:
        return self._source.health()

    def close(self) -> None:
        self._source.close()
        self._close_file()

    def _record(self, batch: Batch) -> None:
        now = self._clock()
        if self._file and (now // ROTATE_S != self._period or self._file.length >= ROTATE_BYTES):
            self._close_file()
        lines: list[object] = [*batch.posts, *({"deleted": post_id} for post_id in batch.deleted)]
        if hours := sorted(set(batch.hours) - self._hours):
            # Without these, an hour in which nobody named a company would replay as an outage.
            lines.append({"hours": hours})
            self._hours.update(hours)
        if not lines:
            return
        if self._file is None:
            stem = re.sub(r"[^\w-]+", "-", self.name)[:40]
            name = f"{stem}-{datetime.fromtimestamp(now, UTC):%Y%m%dT%H%M%S.%fZ}.jsonl.gz"
            self._file, self._period = _WholeGzip(self._folder / name), int(now // ROTATE_S)
        self._file.append(_encoder.encode_lines(lines))

    def _close_file(self) -> None:
        if self._file:
            self._file.close()
        self._file = None
        self._hours.clear()

    def _refusal(self, error: OSError) -> TickerstormError:
        return TickerstormError(f"Cannot record in {self._folder}: {error.strerror}. Give --record another folder.")


class _WholeGzip:
    """A gzip file that is complete after every append, so that a killed process leaves nothing cut off.

    Each append is one write, which replaces the ending that the one before it left. `gzip.GzipFile` writes an ending
    only on closing, and a gzip member per batch would hardly compress, as most batches hold one post.
    """

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb", buffering=0)
        self._compressor = zlib.compressobj(wbits=31)
        self._checksum = self._offset = self.length = 0

    def append(self, data: bytes) -> None:
        blocks = self._compressor.compress(data) + self._compressor.flush(zlib.Z_SYNC_FLUSH)
        self._checksum = zlib.crc32(data, self._checksum)
        self.length += len(data)
        # An empty last block, then the trailer of RFC 1952.
        rest = blocks + b"\x03\x00" + struct.pack("<II", self._checksum, self.length)
        self._file.seek(self._offset)
        while rest:
            rest = rest[self._file.write(rest) :]
        self._offset += len(blocks)

    def close(self) -> None:
        self._file.close()
