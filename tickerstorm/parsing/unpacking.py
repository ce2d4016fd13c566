"""Opens what a file holds: through compression, inside zip archives, and in the encoding that it was saved in."""

import io
import logging
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple

from xopen import xopen

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing import sheets
from tickerstorm.parsing.lines import Damaged, Line, numbered_lines
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

FREE_BYTES = 100_000_000
MAX_RATIO = 200
"""Past `FREE_BYTES`, a file may unpack to this many times its size. Real posts shrink 5 to 30 times."""

COMPRESSED = r"\.(?:gz|bz2|xz|zst)"

Choice = Callable[[Sequence[str]], Sequence[str]]
"""Picks the files that are worth reading from the paths in a folder or an archive."""

_OPENING_BYTES = 1 << 20
_TRIAL_BYTES = 4 << 20
_READ_BYTES = 1 << 16
# A decompressor waits until it has all that was asked for, and loses it if the data breaks off first.
_LAST_STEP_BYTES = 256
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_JSON_NAME = re.compile(rf"\.(?:jsonl?|ndjson|js)(?:{COMPRESSED})?$", re.IGNORECASE)


class Content(NamedTuple):
    """One file's text, or one table of a workbook or a Parquet file. Reading it may raise `Damaged`."""

    name: str
    lines: Iterator[Line]
    opening: str = ""
    """The start of the text."""
    text: IO[str] | None = None
    """The stream behind `lines`, for a format that is not cut into lines."""
    aside: bool = False
    """Whether it is one sheet of several, and so may hold something else, such as notes."""


class _Allowance:
    """How much has been read of a file, and how much has come out of it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.packed = self.unpacked = 0

    @property
    def suspect(self) -> bool:
        return self.unpacked > max(FREE_BYTES // 100, MAX_RATIO * self.packed)

    def spend(self, size: int) -> None:
        self.unpacked += size
        self.check(self.unpacked)

    def check(self, unpacked: int) -> None:
        if unpacked > max(FREE_BYTES, MAX_RATIO * self.packed):
            raise TickerstormError(
                f"{self._name} unpacks to over {FREE_BYTES // 10**6} MB and over {MAX_RATIO} times its size, "
                "which is the limit. If you trust it, unpack it yourself."
            )


class _Packed(io.RawIOBase):
    """Counts the bytes of a file, and hands them on as they arrive, so that a slow pipe is not waited for."""

    def __init__(self, stream: IO[bytes], allowance: _Allowance, size: int = 0) -> None:
        self._stream, self._allowance, self._ahead, self._size = stream, allowance, b"", size

    @property
    def near_end(self) -> bool:
        """Always true of a pipe, whose size is not known."""
        return self._size - self._allowance.packed < 2 * _READ_BYTES

    def readable(self) -> bool:
        return True

    def peek(self, size: int) -> bytes:
        self._ahead = self._ahead or self._stream.read(_READ_BYTES)
        return self._ahead

    def readinto(self, buffer: Any) -> int:
        data = self.peek(0)[: len(buffer)]
        self._ahead = self._ahead[len(data) :]
        self._allowance.packed += len(data)
        buffer[: len(data)] = data
        return len(data)


class _Unpacked(io.BufferedIOBase):
    """The bytes that a stream stands for, within the allowance. Its `opening` can be looked at first."""

    def __init__(self, packed: Any, allowance: _Allowance, may_wait: bool) -> None:
        self._stream: Any = xopen(packed, "rb", threads=0)
        self.compressed = self._stream is not packed
        self._packed, self._allowance = packed, allowance
        self._damage: Damaged | None = None
        self._may_wait = may_wait
        self.opening = self._gather(_OPENING_BYTES)
        self._ahead = io.BytesIO(self.opening)

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return self._ahead.read(size) or self._refilled().read(size)

    def _refilled(self) -> io.BytesIO:
        self._ahead = io.BytesIO(data := self._gather(_READ_BYTES))
        # A pipe cannot be tried first, so it is read ahead for as long as it is heading for the limit.
        while not self._may_wait and self._allowance.suspect and (piece := self.piece(_READ_BYTES)):
            self._ahead.seek(0, os.SEEK_END)
            self._ahead.write(piece)
        if not data and self._damage:
            raise self._damage
        self._ahead.seek(0)
        return self._ahead

    def read(self, size: int | None = -1) -> bytes:
        return b"".join(iter(self.read1, b"")) if size is None or size < 0 else self.read1(size)

    def piece(self, size: int) -> bytes:
        """Nothing at the end, or once the data is found damaged."""
        if self._damage:
            return b""
        try:
            data: bytes = self._stream.read1(size) if self.compressed else self._stream.read(size)
        except Exception as error:
            # Each decompressor has errors of its own, and none of them has an errno.
            if isinstance(error, OSError) and error.errno:
                raise
            lost = "cut off" if isinstance(error, EOFError) else "damaged, and the rest of the file is lost"
            self._damage, data = Damaged(f"the compressed data is {lost}"), b""
        self._allowance.spend(len(data))
        return data

    def _gather(self, size: int) -> bytes:
        pieces = []
        while size > 0:
            step = _LAST_STEP_BYTES if self.compressed and self._packed.near_end else _READ_BYTES
            pieces.append(piece := self.piece(min(step, size)))
            size -= len(piece)
            if not piece or not self._may_wait:
                break
        return b"".join(pieces)


def contents_at(path: str | os.PathLike[str], choose: Choice = list) -> Generator[Content, None, None]:
    """As `contents`, for a path. A file that cannot be opened raises `TickerstormError`."""
    try:
        with Path(path).expanduser().open("rb", buffering=0) as stream:
            yield from contents(stream, str(path), choose)
    except OSError as error:
        raise TickerstormError(f"Cannot read {path}: {error.strerror}.") from None


def contents(stream: IO[bytes], name: str, choose: Choice = list) -> Iterator[Content]:
    """The texts and tables in an unbuffered stream. Raises `TickerstormError` for one that is past the limit."""
    size = 0
    if stream.seekable():
        start = stream.tell()
        _try_unpacking(stream, name)
        size = stream.seek(0, os.SEEK_END) - stream.seek(start)
    allowance = _Allowance(name)
    unpacked = _Unpacked(_Packed(stream, allowance, size), allowance, may_wait=stream.seekable())
    yield from _contents(unpacked, name, allowance, choose, None if unpacked.compressed else stream)


def _try_unpacking(stream: IO[bytes], name: str) -> None:
    """Unpacking is far quicker than reading posts, so a file that is past the limit is refused before any are read."""
    allowance = _Allowance(name)
    unpacked = _Unpacked(_Packed(stream, allowance), allowance, may_wait=False)
    while unpacked.compressed and allowance.packed < _TRIAL_BYTES and unpacked.piece(_OPENING_BYTES):
        pass


def _contents(
    unpacked: _Unpacked, name: str, allowance: _Allowance, choose: Choice | None, same: IO[bytes] | None = None
) -> Iterator[Content]:
    """`same` is a stream with the same bytes. `choose` is None inside an archive, where no other is opened."""
    if not unpacked.opening.startswith((b"PK\x03\x04", b"PK\x05\x06", sheets.PARQUET_MARK + b"\x15")):
        yield _text(unpacked, name)
        return
    with ExitStack() as stack:
        # Both of these formats have their index at the end.
        if same and same.seekable():
            whole = same
            allowance.packed = whole.seek(0, os.SEEK_END)
        else:
            whole = stack.enter_context(tempfile.TemporaryFile())
            try:
                shutil.copyfileobj(unpacked, whole)
            except Damaged as error:
                raise TickerstormError(f"Cannot read {name}: {error}.") from None
        if unpacked.opening.startswith(sheets.PARQUET_MARK):
            yield Content(name, sheets.parquet_lines(whole, allowance.spend))
        else:
            yield from _zipped(whole, name, allowance, choose)


def _zipped(stream: IO[bytes], name: str, allowance: _Allowance, choose: Choice | None) -> Iterator[Content]:
    try:
        archive = zipfile.ZipFile(stream)
        sizes = {member.filename: member.file_size for member in archive.infolist() if not member.is_dir()}
        if "xl/workbook.xml" in sizes:
            allowance.spend(sum(sizes.values()))
            filled = sheets.workbook_sheets(stream, name)
            for title, lines in filled:
                yield Content(f"{name}/{printable(title)}", lines, aside=True) if filled[1:] else Content(name, lines)
            return
        if choose is None:
            raise TickerstormError(f"{name} is an archive inside an archive: unpack the outer one.")
        # macOS adds a hidden twin of each file.
        shown = sorted(path for path in sizes if not path.rpartition("/")[2].startswith("."))
        chosen = shown if len(shown) == 1 else choose(shown)
        if not chosen:
            raise TickerstormError(f"The archive {name} holds no .csv or .json files.")
        allowance.check(allowance.unpacked + sum(sizes[path] for path in chosen))
        for path in chosen:
            with archive.open(path) as member:
                # Counted apart, since the allowance goes by the size of the outermost file.
                unpacked = _Unpacked(_Packed(member, _Allowance(name), sizes[path]), allowance, may_wait=True)
                yield from _contents(unpacked, f"{name}/{printable(path)}", allowance, None)
    except (RuntimeError, NotImplementedError):
        raise TickerstormError(f"{name} has a password or a rare compression: unpack it yourself.") from None
    except TickerstormError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise TickerstormError(f"The archive {name} is cut off or damaged: get a new copy.") from None


def _encoding(opening: bytes, name: str) -> str:
    # The opening of a UTF-8 file may well be all ASCII.
    if opening.isascii() and b"\0" not in opening:
        return "utf-8"
    import chardet

    # JSON is Unicode by its standard, so there a stray byte costs its own line and not the accents of all the others.
    allowed = _UNICODE if _JSON_NAME.search(name) else (*_UNICODE, "cp1252")
    found = chardet.detect(opening, max_bytes=_OPENING_BYTES, include_encodings=allowed, no_match_encoding="utf-8")
    if (encoding := found["encoding"]) is None:
        raise TickerstormError(f"Nothing in {name} can be read, since it is not text: save it as CSV or JSON.")
    if "1252" in encoding:
        log.info("%s is not UTF-8, so it is read as Windows-1252.", name)
    return encoding


def _text(unpacked: _Unpacked, name: str) -> Content:
    encoding = _encoding(unpacked.opening, name)
    # Looking for one line ending is several times as fast as looking for three, and a long file shows which it has.
    is_long_json = len(unpacked.opening) == _OPENING_BYTES and unpacked.opening.startswith(b"{")
    newline = "\n" if is_long_json and b"\r" not in unpacked.opening else ""
    text = io.TextIOWrapper(unpacked, encoding, errors="surrogateescape", newline=newline)  # type: ignore[type-var]
    return Content(name, numbered_lines(text), unpacked.opening.decode(encoding, "replace"), text)
