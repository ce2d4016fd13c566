"""Reads delimited text with a header, as people and spreadsheets really save it, a row at a time."""

import csv
import functools
import itertools
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from tickerstorm.errors import TickerstormError

MAX_LINE_BYTES = 1 << 20
HEADER_WITHIN_LINES = 50
TOO_LONG = "the line is over 1 MB"
NOT_UTF8 = "it is not UTF-8 text; save the file as UTF-8"

Line = tuple[int, str | None]
"""A line's number, from 1, and its text, or None if it was too long to hold."""

Columns = Mapping[str, Sequence[str]]
"""Each wanted column's name, with the other headers that mean the same, the most fitting first.

The name itself fits best, unless it is placed among the others."""

Required = Sequence[str | tuple[str, ...]]
"""The columns that a header must have. A tuple asks for any one of its members."""

_SEPARATORS = ",;\t|"
# A table of one column has no separator, so its commas are text.
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


class Row(NamedTuple):
    """A row and the line where it starts. `cells` has every wanted column, trimmed, with "" for a missing one."""

    line: int
    cells: dict[str, str]
    fault: str | None = None
    """Why the row cannot be read. It then has no cells."""


class Header(NamedTuple):
    """Where a table's wanted columns are."""

    separator: str
    titles: list[str]
    places: dict[str, int]


def read_table(path: str | os.PathLike[str], columns: Columns, required: Required) -> Iterator[Row]:
    """The rows of a file. A missing file, a missing header or a row that cannot be read raises `TickerstormError`."""
    with open_lines(path) as lines:
        header = find_header(lines, columns, required)
        if header is None:
            wanted = " and ".join(need if isinstance(need, str) else " or ".join(need) for need in required)
            raise TickerstormError(f"{path} has no header that names {wanted}: add one, and save it as UTF-8 CSV.")
        yield from sound(rows(lines, header, columns), path)


@contextmanager
def open_lines(path: str | os.PathLike[str]) -> Iterator[Iterator[Line]]:
    """A file's numbered lines. A file that cannot be read raises `TickerstormError`."""
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig", errors="surrogateescape", newline="") as stream:
            yield numbered_lines(stream)
    except OSError as error:
        raise TickerstormError(f"Cannot read {path}: {error.strerror}.") from None


def sound(found: Iterable[Row], path: str | os.PathLike[str]) -> Iterator[Row]:
    """The rows up to the first with a fault, which raises `TickerstormError`."""
    for row in found:
        if row.fault:
            raise TickerstormError(f"{path}, line {row.line}: {row.fault}.")
        yield row


@functools.lru_cache(maxsize=256)
def column_key(title: str) -> str:
    """What is left of a header without case, spaces and punctuation: `Created At` and `created_at` agree."""
    return "".join(filter(str.isalnum, title.casefold()))


def numbered_lines(stream: TextIO) -> Iterator[Line]:
    """Every line of a stream opened with `newline=""`, holding no more than `MAX_LINE_BYTES` characters at a time."""
    room = MAX_LINE_BYTES + len("\r\n")
    for number in itertools.count(1):
        text = stream.readline(room)
        if not text:
            return
        if len(text) > MAX_LINE_BYTES // 4 and len(text.rstrip("\r\n").encode(errors="replace")) > MAX_LINE_BYTES:
            while text and text[-1] not in "\r\n":
                text = stream.readline(room)
            yield number, None
        else:
            # Files that were joined end to end have a byte-order mark where each began.
            yield number, text.removeprefix("\ufeff")


def find_header(lines: Iterable[Line], columns: Columns, required: Required) -> Header | None:
    """Consumes lines up to the first that names the required columns, passing over titles and empty rows."""
    separators = _SEPARATORS
    for _, text in itertools.islice(lines, HEADER_WITHIN_LINES):
        # UTF-16 is full of NULs, and its header would otherwise pass for the same one in UTF-8.
        if text is None or "\0" in text:
            continue
        if declared := _DECLARED.fullmatch(text.rstrip("\r\n")):
            separators = declared[1] + _SEPARATORS
            continue
        headers = [_header(text, separator, columns) for separator in separators]
        header = max(headers, key=lambda found: (len(found.places), len(found.titles)))
        if all(header.places.keys() & ({need} if isinstance(need, str) else set(need)) for need in required):
            return header if len(header.titles) > 1 else header._replace(separator=_NO_SEPARATOR)
    return None


def rows(lines: Iterator[Line], header: Header, columns: Columns) -> Iterator[Row]:
    """The rows below a header, without empty ones and repeats of the header. A bad row costs only itself."""
    width = len(header.titles)
    absent = dict.fromkeys(columns, "")
    for number, cells, ended in _records(lines, header.separator, width):
        if isinstance(cells, str):
            yield Row(number, {}, cells)
        elif not any(cells) or cells == header.titles:
            continue
        elif any(cells[width:]):
            yield Row(
                number, {}, f"it has more cells than the header; put quotes around text with {header.separator!r}"
            )
        elif len(cells) < width and not ended and any(header.titles[len(cells) :]):
            yield Row(number, {}, "the last line is cut off")
        else:
            found = {name: cells[place] for name, place in header.places.items() if place < len(cells)}
            readable = not _UNDECODED.search("".join(found.values()))
            yield Row(number, absent | found) if readable else Row(number, {}, NOT_UTF8)


def _header(text: str, separator: str, columns: Columns) -> Header:
    titles = [title.strip() for title in next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])]
    keys = [column_key(title[:100]) for title in titles]
    places = {}
    for name, others in columns.items():
        for key in map(column_key, others if name in others else (name, *others)):
            if key in keys:
                places[name] = keys.index(key)
                break
    return Header(separator, titles, places)


class _Feed:
    """Hands lines to the CSV reader, and takes back those that an unclosed quote swallowed."""

    def __init__(self, lines: Iterator[Line]) -> None:
        self._lines = lines
        self._returned: deque[Line] = deque()
        self._suspect_until = 0
        self._single_until = 0
        self._chars = 0
        self.taken: list[Line] = []

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        if self.taken and (self._chars > MAX_LINE_BYTES or self.taken[0][0] < self._single_until):
            raise csv.Error
        number, text = self._returned.popleft() if self._returned else next(self._lines)
        self.taken.append((number, text))
        if text is None:
            raise csv.Error
        self._chars += len(text)
        return text if text[-1:] not in ("\r", "\n") else text.rstrip("\r\n") + "\n"

    def begin_row(self) -> None:
        self.taken.clear()
        self._chars = 0

    def keep_first_line(self) -> Line:
        first, *rest = self.taken
        if rest:
            # Where runaway quotes overlap, rows are held to one line each, or the time would be quadratic.
            if first[0] < self._suspect_until:
                self._single_until = self._suspect_until
            self._suspect_until = max(self._suspect_until, rest[-1][0])
            self._returned.extendleft(reversed(rest))
        return first


def _records(lines: Iterator[Line], separator: str, width: int) -> Iterator[tuple[int, list[str] | str, bool]]:
    """Each record's first line, its cells or else its fault, and whether a line break ends it."""
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        feed.begin_row()
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            number, text = feed.keep_first_line()
            yield number, TOO_LONG if text is None else _loosely_quoted(text, separator, width), True
        else:
            yield feed.taken[0][0], cells, (feed.taken[-1][1] or "").endswith(("\n", "\r"))


def _loosely_quoted(text: str, separator: str, width: int) -> list[str] | str:
    """A typed line with padding after a closing quote, or with quotation marks that are part of the text."""
    if text.count('"') % 2:
        return "a quotation mark is never closed"
    as_typed = [cell.strip() for cell in text.split(separator)]
    if len(as_typed) == width:
        return [cell[1:-1].replace('""', '"') if re.fullmatch('"(?:[^"]|"")*+"', cell) else cell for cell in as_typed]
    return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
