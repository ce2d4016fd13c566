"""The companies that a user follows: typed, in a file of their own, or in a broker's list of positions."""

import csv
import io
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tickerstorm.companies import legal_names, tickers
from tickerstorm.companies.company import DATA, Company
from tickerstorm.companies.folding import name_key
from tickerstorm.companies.loading import Added, load_registry
from tickerstorm.companies.registry import Registry
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings

MAX_FILE_BYTES = 5 << 20
MAX_ENTRIES = 20_000
MAX_SUGGESTED = 50
"""Only so many unknown entries get suggestions, since each is a search of the whole registry."""

_MAX_ERRORS = 5
_COLUMNS = tomllib.loads((DATA / "position_columns.toml").read_text(encoding="utf-8"))
_COMMENT = re.compile(r"(?:^|\s)#.*")
_NO_POSITION = re.compile(r"(?i)cash(?: &.*| and .*)?|(?:account |grand |positions )?totals?|totaal|pending activity")
_LEGAL_FORM = re.compile(r"(?i)(?:inc|corp|ltd|plc|n\.?v)\.?")
_LOOKS_LIKE_PATH = re.compile(r"^[.~]?[/\\]|[/\\].{3}|\.(?:txt|csv|tsv|xlsx)$", re.IGNORECASE)


class Unknown(NamedTuple):
    """An entry that means no company, or several."""

    entry: str
    message: str
    """What is wrong and what to do, with the file and line if there is one."""
    suggestions: tuple[Company, ...]
    name: str = ""
    """The name that a table gives beside the entry."""


class Resolved(NamedTuple):
    companies: dict[str, Company]
    """Each entry as it was typed, with its company."""
    unknown: list[Unknown]


class _Entry(NamedTuple):
    typed: str
    where: str = ""
    isin: str = ""
    name: str = ""


def resolve_typed(text: str, registry: Registry) -> Resolved:
    """The companies in names and tickers on lines or between commas, or in a pasted table. No file is ever opened."""
    return _resolved(_entries(list(enumerate(text[:MAX_FILE_BYTES].splitlines(), start=1)), ""), registry)


def resolve_file(content: bytes, registry: Registry, name: str = "the file") -> Resolved:
    """The same for the bytes of a file. One that is too large, empty or no text raises `TickerstormError`."""
    return _resolved(_file_entries(content, name), registry)


def load_watchlist(settings: Settings, added: Added = ()) -> dict[str, Company]:
    """Each entry of the settings as it was typed, with its company. One error names those that are unknown."""
    if not (settings.watch or settings.watch_file):
        return {}
    registry = load_registry(settings, added)
    if len(settings.watch) == 1 and _is_path(settings.watch[0], registry):
        entries = _path_entries(settings.watch[0])
    else:
        entries = [_Entry(entry) for entry in settings.watch]
    if settings.watch_file:
        entries += _path_entries(settings.watch_file)
    companies, unknown = _resolved(entries, registry)
    if unknown:
        raise TickerstormError(f"In the watchlist: {' '.join(each.message for each in unknown[:_MAX_ERRORS])}")
    return companies


def _resolved(entries: list[_Entry], registry: Registry) -> Resolved:
    if len(entries) > MAX_ENTRIES:
        raise TickerstormError(f"A watchlist can have {MAX_ENTRIES:,} entries at most: is this the right list?")
    companies: dict[str, Company] = {}
    unknown: dict[str, Unknown] = {}
    for entry in _apart(entries, registry):
        if len(meant := _meanings(entry, registry)) == 1:
            companies[entry.typed] = meant[0]
        elif entry.typed not in unknown:
            close = [] if meant or len(unknown) >= MAX_SUGGESTED else registry.search(entry.name or entry.typed, 3)
            message = entry.where + registry.why_unresolved(entry.typed, meant, close)
            unknown[entry.typed] = Unknown(entry.typed, message, tuple(meant or close), entry.name)
    return Resolved(companies, list(unknown.values()))


def _apart(entries: Iterable[_Entry], registry: Registry) -> Iterator[_Entry]:
    """An entry is one company, or else several tickers with spaces between them."""
    for entry in entries:
        parts = [] if entry.name or entry.isin else entry.typed.split(maxsplit=MAX_ENTRIES)
        is_row = len(parts) > 1 and not entry.typed.istitle() and not registry.meanings(entry.typed)
        known = sum(bool(registry.meanings(part) or registry.how_to_switch_on(part)) for part in parts) if is_row else 0
        if is_row and known > len(parts) / 2:
            yield from (_Entry(part, entry.where) for part in parts)
        else:
            yield entry


def _meanings(entry: _Entry, registry: Registry) -> list[Company]:
    """A broker writes a home ticker without its suffix, so the ISIN or the name beside it chooses the company."""
    if company := registry.get(registry.by_code(entry.isin) or ""):
        return [company]
    by_ticker = registry.meanings(entry.typed)
    if not name_key(entry.name):
        return by_ticker
    named = registry.meanings(legal_names.everyday_name(entry.name).title())
    twins = [*by_ticker, *registry.abroad.get(tickers.normal(entry.typed), ())]
    agreed = {company.id: company for company in twins if company in named}
    return list(agreed.values()) or by_ticker or named


def _is_path(entry: str, registry: Registry) -> bool:
    if (
        registry.by_ticker(entry)
        or registry.by_name(entry)
        or registry.coin(tickers.normal(entry))
        or registry.how_to_switch_on(entry)
    ):
        return False
    try:
        return bool(_LOOKS_LIKE_PATH.search(entry)) or Path(entry).is_file()
    except OSError:
        return False


def _path_entries(path: str) -> list[_Entry]:
    try:
        with Path(path).expanduser().open("rb") as stream:
            return _file_entries(stream.read(MAX_FILE_BYTES + 1), path)
    except OSError as error:
        raise TickerstormError(f"Cannot read the watchlist {path}: {error.strerror}.") from None


def _file_entries(content: bytes, name: str) -> list[_Entry]:
    # Reading files is slow to import, and most runs have no such file.
    from tickerstorm.parsing.unpacking import contents

    too_large = TickerstormError(f"The watchlist in {name} is over 5 MB: is it the right file?")
    if len(content) > MAX_FILE_BYTES:
        raise too_large
    found = contents(io.BytesIO(content), name)
    lines, size = [], 0
    for number, line in next(found).lines:
        lines.append((number, line or ""))
        if (size := size + len(line or "")) > MAX_FILE_BYTES:
            raise too_large
    if entries := _entries(lines, name):
        return entries
    raise TickerstormError(f"The watchlist in {name} is empty: write one ticker or name on each line.")


def _entries(lines: list[tuple[int, str]], file: str) -> list[_Entry]:
    """The entries of a table with a ticker, ISIN or name column, or of a plain list."""
    from tickerstorm.parsing.tables import find_header, rows

    def where(number: int) -> str:
        return f"{file}, line {number}: " if file else ""

    rest = ((number, line.rstrip("\r\n") + "\n") for number, line in lines if not line.lstrip().startswith("#"))
    entries = []
    if header := find_header(rest, _COLUMNS, [tuple(_COLUMNS)]):
        for row in rows(rest, header, _COLUMNS):
            if row.fault:
                entries.append(_Entry(dict(lines[: row.line])[row.line].strip(), where(row.line)))
                continue
            ticker, isin, name = (_COMMENT.sub("", row.cells[column]).strip() for column in _COLUMNS)
            if not _NO_POSITION.fullmatch(typed := ticker or name or isin) or (typed == "CASH" and name):
                entries.append(_Entry(typed, where(row.line), isin, name if ticker else ""))
    else:
        entries = [_Entry(cell, where(number)) for number, line in lines for cell in _cells(line)]
    return [entry for entry in entries if entry.typed]


def _cells(line: str) -> list[str]:
    """The cells of a line, in which "Tesla, Inc." is one."""
    line = re.sub("[;\t]", ",", _COMMENT.sub("", line).strip())
    cells = map(str.strip, next(csv.reader([line], skipinitialspace=True), []))
    return [cell for cell in cells if not _LEGAL_FORM.fullmatch(cell)]
