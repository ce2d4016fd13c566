"""Reads delimited text with a header, as people and spreadsheets really save it, a row at a time."""

import csv
import functools
import itertools
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.lines import MAX_LINE_BYTES, NOT_UTF8, TOO_LONG, Damaged, Line
from tickerstorm.parsing.unpacking import contents_at
from tickerstorm.terminal import printable

HEADER_WITHIN_LINES = 50

Columns = Mapping[str, Sequence[str]]
"""Each wanted column's name, with the other headers that mean the same, the most fitting first.

The name itself fits best, unless it is placed among the others."""

Required = Sequence[str | tuple[str, ...]]
"""The columns that a header must have. A tuple asks for any one of its members."""

_SEPARATORS = ",;\t|"
# A table of one column has no separator, so its commas are text.
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?\W*', re.IGNORECASE)
# R's `write.zoo` puts spaces between titles in quotes.
_SPACED = re.compile(r'"[^",;\t|]*"(?: "[^",;\t|]*")+\s*')
_DATED = re.compile(r"\d{1,4}[./-]\d{1,2}[./-]\d{2,4}|\d{9}|\d\d:\d\d")
_TOTAL = re.compile(r"(?:grand |sub-?|eind)?(?:totals?|totaal|totaux|total général|sum|somme|som)[ :]*", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


class TableRow(NamedTuple):
    """A row and the line where it starts. `cells` has every wanted column, trimmed, with "" for a missing one."""

    line: int
    cells: dict[str, str]
    fault: str | None = None
    """Why the row cannot be read. It then has no cells."""


class TableHeader(NamedTuple):
    """Where a table's wanted columns are."""

    separator: str
    titles: list[str]
    places: dict[str, int]


def read_table(path: str | os.PathLike[str], columns: Columns, required: Required) -> Iterator[TableRow]:
    """The rows of a file. A missing file, a missing header or a row that cannot be read raises `TickerstormError`."""
    with open_lines(path) as lines:
        header = find_header(lines, columns, required)
        if header is None:
            wanted = " and ".join(need if isinstance(need, str) else " or ".join(need) for need in required)
            raise TickerstormError(f"{path} has no header that names {wanted}: add one, and save it as CSV.")
        yield from well_formed(rows(lines, header, columns), path)


@contextmanager
def open_lines(path: str | os.PathLike[str]) -> Iterator[Iterator[Line]]:
    """A file's numbered lines, whatever its compression and encoding. Raises `TickerstormError`."""
    with closing(contents_at(path)) as found:
        try:
            yield next(found).lines
        except Damaged as error:
            raise TickerstormError(f"Cannot read {path}: {error}.") from None


def well_formed(found: Iterable[TableRow], path: str | os.PathLike[str]) -> Iterator[TableRow]:
    """The rows up to the first with a fault, which raises `TickerstormError`."""
    for row in found:
        if row.fault:
            raise TickerstormError(f"{path}, line {row.line}: {row.fault}.")
        yield row


@functools.lru_cache(maxsize=256)
def column_key(title: str) -> str:
    """What is left of a header without case, spaces and punctuation: `Created At` and `created_at` agree."""
    return "".join(filter(str.isalnum, title.casefold()))


def is_total(cell: str) -> bool:
    """Whether a cell is the label of a row of sums."""
    return len(cell) < 20 and bool(_TOTAL.fullmatch(cell))


def listed(titles: Sequence[str]) -> str:
    """Titles as a message shows them."""
    shown = [printable(title[:40]) for title in titles if title]
    return ", ".join(shown[:40]) + (" and more" if shown[40:] else "") or "none"


def places_of(titles: Sequence[str], columns: Columns) -> dict[str, int]:
    """The place among the titles of each wanted column that is there."""
    keys = {column_key(title[:100]): place for place, title in reversed(list(enumerate(titles)))}
    places = {}
    for name, others in columns.items():
        for other in others if name in others else (name, *others):
            if (key := column_key(other)) in keys:
                places[name] = titles.index(other) if other in titles else keys[key]
                break
    return places


def possible_headers(lines: Iterable[Line], columns: Columns) -> Iterator[TableHeader]:
    """Each of the first lines, read as if it were the header."""
    separators = _SEPARATORS
    for _, text in itertools.islice(lines, HEADER_WITHIN_LINES):
        if text is None or "\0" in text:
            continue
        if declared := _DECLARED.fullmatch(text.rstrip("\r\n")):
            separators = declared[1] + _SEPARATORS
            continue
        headers = [_header(text, separator, columns) for separator in (" " if _SPACED.fullmatch(text) else separators)]
        header = max(headers, key=lambda found: (len(found.places), len(found.titles)))
        yield header if len(header.titles) > 1 else header._replace(separator=_NO_SEPARATOR)


def find_header(lines: Iterable[Line], columns: Columns, required: Required) -> TableHeader | None:
    """Consumes lines up to the first that names the required columns, passing over titles and empty rows."""
    widest = 0
    for header in possible_headers(lines, columns):
        named = all(header.places.keys() & ({need} if isinstance(need, str) else set(need)) for need in required)
        if named and not _is_data(header, widest):
            return header
        widest = max(widest, sum(map(bool, header.titles)))
    return None


def _is_data(header: TableHeader, widest_above: int) -> bool:
    """Whether a line is a row in which a cell happens to hold a column's name."""
    others = [title for place, title in enumerate(header.titles) if title and place not in header.places.values()]
    if len(header.places) > 2 or not others:
        return False
    below_a_header = widest_above >= sum(map(bool, header.titles))
    return any(
        _DATED.match(title)
        or (below_a_header and (len(header.places) == 1 or title.isdecimal() or title.count(" ") > 3))
        for title in others
    )


def rows(lines: Iterator[Line], header: TableHeader, columns: Columns) -> Iterator[TableRow]:
    """The rows below a header, without empty ones and repeats of the header. A bad row costs only itself."""
    width = len(header.titles)
    absent = dict.fromkeys(columns, "")
    for number, cells, ended in _records(lines, header.separator, width):
        if isinstance(cells, str):
            yield TableRow(number, {}, cells)
        elif not any(cells) or cells == header.titles:
            continue
        elif any(cells[width:]):
            yield TableRow(
                number, {}, f"it has more cells than the header; put quotes around text with {header.separator!r}"
            )
        elif len(cells) < width and not ended and any(header.titles[len(cells) :]):
            yield TableRow(number, {}, "the last line is cut off")
        else:
            found = {name: cells[place] for name, place in header.places.items() if place < len(cells)}
            readable = not _UNDECODED.search("".join(found.values()))
            yield TableRow(number, absent | found) if readable else TableRow(number, {}, NOT_UTF8)


def _header(text: str, separator: str, columns: Columns) -> TableHeader:
    titles = [title.strip() for title in next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])]
    return TableHeader(separator, titles, places_of(titles, columns))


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
