"""Reads one file of posts from start to end: JSON Lines or a table, gzipped or not."""

import io
import itertools
import logging
from collections.abc import Iterator
from datetime import datetime
from typing import Any, BinaryIO

from isal import igzip_lib

from tickerstorm import tables
from tickerstorm.errors import TickerstormError
from tickerstorm.sources.formats import LineDecoder, plain
from tickerstorm.sources.formats.items import Dropped, Item, Malformed
from tickerstorm.spellings import Ambiguous, DateOrder

log = logging.getLogger(__name__)

NAMED_FAULTS = 20
"""How many of a file's malformed lines are named. The rest are only counted."""

_GZIP_MAGIC = b"\x1f\x8b"
_READ_BYTES = 1 << 16


class NoInput(TickerstormError):
    """A file with no lines at all."""


class _Unpacked(io.RawIOBase):
    """A stream's bytes as they arrive, gunzipped if need be.

    The gzip modules wait for a full buffer, which stalls a slow pipe, and lose the last posts of a cut-off file.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._member: igzip_lib.IgzipDecompressor | None = None
        self.fault: str | None = None
        self._ahead = stream.read(_READ_BYTES)
        if self._ahead == _GZIP_MAGIC[:1]:
            self._ahead += stream.read(_READ_BYTES)
        self._gzipped = self._ahead.startswith(_GZIP_MAGIC)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._gunzip(len(buffer)) if self._gzipped else self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _take(self, size: int) -> bytes:
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        return data or self._stream.read(size)

    def _gunzip(self, size: int) -> bytes:
        while not self.fault:
            packed = b""
            if self._member is None or self._member.needs_input:
                packed = self._take(_READ_BYTES)
                if not packed:
                    self.fault = "the gzip data is cut off" if self._member else None
                    break
            if self._member is None:
                # Tape and block tools pad a file with zeros.
                if not (packed := packed.lstrip(b"\0")):
                    continue
                self._member = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
            try:
                data = self._member.decompress(packed, size)
            except igzip_lib.IsalError:  # type: ignore[misc]
                self.fault = "the gzip data is damaged, and the rest of the file is lost"
                break
            if self._member.eof:
                self._ahead, self._member = self._member.unused_data + self._ahead, None
            if data:
                return data
        return b""


class _Faults:
    """Names a file's malformed lines, but not before it has a good one: a wrong file deserves just one sentence."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._held: list[tuple[int, str]] = []
        self._count = 0
        self.any_readable = False

    def note(self, line: int, why: str) -> None:
        self._count += 1
        if self._count <= NAMED_FAULTS:
            self._held.append((line, why))
            if self.any_readable:
                self.release()

    def release(self) -> None:
        self.any_readable = True
        for line, why in self._held:
            log.warning("%s, line %d is skipped: %s.", self._name, line, why)
        self._held.clear()

    def finish(self) -> None:
        if not self.any_readable and not self._count:
            raise NoInput(f"{self._name} holds no posts.")
        if not self.any_readable:
            line, why = self._held[0]
            raise TickerstormError(
                f"Nothing in {self._name} can be read (line {line}: {why}); "
                "it should be UTF-8, with a JSON post on each line or as CSV with a column named text."
            )
        if self._count > NAMED_FAULTS:
            log.warning("%s: %d more malformed lines were skipped.", self._name, self._count - NAMED_FAULTS)


class RecordingReader:
    """Reads the files of one run in turn. They share a memory, so a repost finds its original in an earlier file."""

    def __init__(self, now: datetime, date_order: DateOrder | None) -> None:
        self._now = now
        self._date_order = date_order
        self._decoder = LineDecoder(now, date_order)

    def items(self, stream: BinaryIO, name: str) -> Iterator[Item]:
        """An item for every input. Raises `TickerstormError` for an ambiguous date, or if nothing is readable."""
        faults = _Faults(name)
        for number, item in self._numbered_items(_Unpacked(stream), name):
            if isinstance(item, Dropped) and item.reason == "malformed":
                faults.note(number, item.detail)
            elif not faults.any_readable:
                faults.release()
            yield item
        faults.finish()

    def _numbered_items(self, unpacked: _Unpacked, name: str) -> Iterator[tuple[int, Item]]:
        text = io.TextIOWrapper(unpacked, encoding="utf-8-sig", errors="surrogateescape", newline="")  # type: ignore[type-var]
        lines = _whole_lines(tables.numbered_lines(text), unpacked)
        opening: list[tables.Line] = []
        header = tables.find_header(_until_json(lines, opening), plain.COLUMNS, ["text"])
        number = 0
        if header:
            if "created_at" not in header.places and len(header.places) < sum(map(bool, header.titles)):
                log.info("%s has no column named created_at, so its posts are dated now.", name)
            for row in tables.rows(lines, header, plain.COLUMNS):
                number = row.line
                yield number, self._row_item(row, name)
        else:
            for number, line in itertools.chain(opening, lines):
                try:
                    if line is None:
                        raise Malformed(tables.TOO_LONG)
                    for item in self._decoder.decode(line) if line and not line.isspace() else ():
                        yield number, item
                except Malformed as error:
                    listed = line and line.lstrip().startswith("[")
                    yield number, _malformed("it is a JSON list, which `jq -c '.[]'` splits" if listed else error)
                except Ambiguous as error:
                    raise TickerstormError(f"{name}, line {number}: {error}.") from None
        if unpacked.fault:
            yield number + 1, _malformed(unpacked.fault)

    def _row_item(self, row: tables.Row, name: str) -> Item:
        if row.fault or not row.cells["text"]:
            return _malformed(row.fault or "it has no text")
        try:
            return plain.decode(row.cells, self._now, self._date_order)
        except Malformed as error:
            return _malformed(error)
        except Ambiguous as error:
            raise TickerstormError(f"{name}, line {row.line}: {error}.") from None


def _malformed(why: object) -> Dropped:
    return Dropped("malformed", detail=str(why))


def _whole_lines(lines: Iterator[tables.Line], unpacked: _Unpacked) -> Iterator[tables.Line]:
    """Leaves out the piece of a line at which gzip data breaks off, since the break is counted in its place."""
    for number, text in lines:
        if not unpacked.fault or text is None or text.endswith(("\n", "\r")):
            yield number, text


def _until_json(lines: Iterator[tables.Line], seen: list[tables.Line]) -> Iterator[tables.Line]:
    for number, text in lines:
        seen.append((number, text))
        if text and text.lstrip().startswith(("{", "[{")):
            return
        yield number, text
