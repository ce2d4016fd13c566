"""Reads one file of posts from start to end, in the order that it has them."""

import itertools
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import IO

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing import documents, tables
from tickerstorm.parsing.lines import TOO_LONG, Damaged, Line
from tickerstorm.parsing.unpacking import COMPRESSED, Content, contents
from tickerstorm.parsing.values import Ambiguous
from tickerstorm.records import Post
from tickerstorm.settings import Settings
from tickerstorm.sources.clocks import MAX_AHEAD_S
from tickerstorm.sources.formats import LineDecoder
from tickerstorm.sources.formats.items import EARLIEST, Alive, Dropped, Item, Malformed
from tickerstorm.sources.formats.jetstream import Change
from tickerstorm.sources.formats.names import TEXT_COLUMNS
from tickerstorm.sources.notices import DateNotices, FaultNotices, NoInput

log = logging.getLogger(__name__)

_POST_FILE = re.compile(rf"[^.~].*(?:\.(?:jsonl?|ndjson|csv|tsv|parquet|xlsx|zip)|{COMPRESSED})", re.IGNORECASE)
_X_ARCHIVE_FILE = re.compile(r"tweets?(?:-part\d+)?\.js")

_Numbered = Iterator[tuple[int, Item | Change]]


def post_files(paths: Sequence[str]) -> list[str]:
    """Those of a folder's or an archive's files that hold posts. X's own archive also has private messages."""
    names = {path: path.rpartition("/")[2] for path in paths}
    of_x = [path for path, name in names.items() if _X_ARCHIVE_FILE.fullmatch(name)]
    if of_x and any(name == "manifest.js" for name in names.values()):
        return of_x
    return [path for path, name in names.items() if _POST_FILE.fullmatch(name) or path in of_x]


class RecordingReader:
    """Reads the files of one run. `now` dates the posts that have no date."""

    def __init__(self, now: datetime, settings: Settings) -> None:
        self._now = now
        self._decoder = LineDecoder(now, settings.date_order, settings.columns)
        self._exports = self._decoder.exports
        self._empty: list[NoInput] = []
        self._any_input = False

    def items(self, stream: IO[bytes], name: str) -> Iterator[Item | Change]:
        """An item for every input. Raises `TickerstormError` for an ambiguous date, or if nothing is readable."""
        for content in contents(stream, name, post_files):
            try:
                yield from self._items(content)
                self._any_input = True
            except NoInput as error:
                self._empty.append(error)

    def finish(self) -> None:
        """A quiet hour's recording is empty, and should not stop the replay of its folder."""
        if self._empty and not self._any_input:
            raise self._empty[0]
        for error in self._empty:
            log.warning("%s", error)

    def _items(self, content: Content) -> Iterator[Item | Change]:
        faults, dates = FaultNotices(content.name), DateNotices(content.name, self._now)
        number = 0
        try:
            for number, item in self._numbered_items(content):
                if isinstance(item, Alive) and not _are_past(item.hours):
                    item = _malformed(f"its hours are before {EARLIEST.year} or in the future")
                if isinstance(item, Dropped) and item.reason == "malformed":
                    faults.note(number, item.detail)
                else:
                    if not faults.any_readable:
                        faults.release()
                    dates.note(number, item)
                yield item
        except Damaged as error:
            faults.note(number + 1, str(error))
            yield _malformed(error)
        faults.finish()
        dates.finish()

    def _numbered_items(self, content: Content) -> _Numbered:
        if content.text and documents.is_document(content.opening):
            return self._json_items(documents.values(content.text), content.name, documents.VALUE_TOO_LONG)
        opening: list[Line] = []
        columns = self._exports.names.columns
        if header := tables.find_header(_until_json(content.lines, opening), columns, [TEXT_COLUMNS]):
            return self._table_items(content, header)
        if not (opening and _is_json(opening[-1][1])):
            headers = tables.possible_headers(opening, {})
            # The header is the first line that is as wide as the rows.
            titles = max((header.titles for header in headers), key=lambda cells: sum(map(bool, cells)), default=[])
            if any(titles):
                raise (NoInput if content.aside else TickerstormError)(
                    f"Nothing in {content.name} can be read, since no column has a name such as text, tweet or body. "
                    f"Its columns are {tables.listed(titles)}: name the one with the posts, as in --column text=NAME."
                )
        return self._json_items(itertools.chain(opening, content.lines), content.name, TOO_LONG)

    def _json_items(self, lines: Iterable[Line], name: str, too_long: str) -> _Numbered:
        self._exports.last_keys, first = (), True
        for number, line in lines:
            try:
                if line is None:
                    raise Malformed(too_long)
                value = line.rstrip(",\r\n") if "," in line[-3:] else line
                items = self._decoder.decode(value) if value and not value.isspace() else ()
            except Malformed as error:
                items = [_malformed(error)]
            except Ambiguous as error:
                raise TickerstormError(f"{name}, line {number}: {error}.") from None
            for item in items:
                if first and isinstance(item, Post) and self._exports.last_keys:
                    self._tell_of_unread(name, self._exports.last_keys, self._exports.has_unread_date())
                    first = False
                yield number, item

    def _table_items(self, content: Content, header: tables.TableHeader) -> _Numbered:
        layout = self._exports.layout(tuple(header.titles))
        self._tell_of_unread(content.name, header.titles, len(layout.titles) < sum(map(bool, header.titles)))
        header = header._replace(places={field: header.places[field] for field in layout.titles})
        for row in tables.rows(content.lines, header, {}):
            try:
                yield row.line, _malformed(row.fault) if row.fault else self._exports.from_row(row.cells, layout)
            except Malformed as error:
                yield row.line, _malformed(error)
            except Ambiguous as error:
                raise TickerstormError(f"{content.name}, line {row.line}: {error}.") from None

    def _tell_of_unread(self, name: str, titles: Sequence[str], may_have_dates: bool) -> None:
        names = self._exports.names
        for missing in names.missing(titles):
            log.warning("%s has no column %s, which --column names. It has %s.", name, missing, tables.listed(titles))
        has_dates = self._exports.layout(tuple(titles)).titles.keys() & {"created_at", "time"}
        if may_have_dates and not has_dates and "created_at" not in names.given:
            log.info("%s has no known column of dates, so its posts are dated now: use --column created_at=NAME.", name)


def _malformed(why: object) -> Dropped:
    return Dropped("malformed", detail=str(why))


def _are_past(hours: Sequence[int]) -> bool:
    # The recording machine's clock may be a little ahead of this one's.
    first, last = EARLIEST.timestamp() // 3600, (datetime.now(UTC).timestamp() + MAX_AHEAD_S) // 3600
    return all(first <= hour <= last for hour in hours)


def _is_json(text: str | None) -> bool:
    return bool(text and text.lstrip().startswith(("{", "[{")))


def _until_json(lines: Iterator[Line], seen: list[Line]) -> Iterator[Line]:
    for number, text in lines:
        seen.append((number, text))
        if _is_json(text):
            return
        yield number, text
