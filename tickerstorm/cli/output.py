"""How commands print: JSON and CSV for programs, tables for people."""

import csv
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TextIO

import msgspec
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from tickerstorm.terminal import inert


def console(stderr: bool = False) -> Console:
    """Shows text as it is, with no markup. Off a terminal it is wide, so that a row stays on one line."""
    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 160)


def table(*columns: str, title: str | None = None) -> Table:
    """A column whose name begins with `>` is aligned right."""
    headers = [Column(name.lstrip(">"), justify="right" if name[0] == ">" else "left") for name in columns]
    return Table(*headers, title=title, title_justify="left", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def signed(value: float | None, digits: int = 2) -> Text:
    """A figure whose direction shows in its sign as well as its colour."""
    if value is None:
        return Text("–", "dim")
    if not round(value, digits):
        return Text(f"{0:.{digits}f}")
    return Text(f"{value:+.{digits}f}", "green" if value > 0 else "red")


def minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        writer.writerow([msgspec.to_builtins(cell) if isinstance(cell, datetime) else inert(cell) for cell in row])
