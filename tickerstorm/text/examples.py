"""Reads labelled texts, for measuring a model or training one."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tickerstorm.errors import TickerstormError
from tickerstorm.parsing.lines import TOO_LONG, numbered_lines
from tickerstorm.parsing.tables import column_key, read_table
from tickerstorm.records import Label, Link

COLUMNS = {
    "text": ("tweet", "post", "sentence", "headline", "message"),
    "label": ("sentiment",),
    "company": ("target", "ticker", "entity"),
    "lang": ("language",),
}
_SPELLINGS: dict[Label, str] = {
    "positive": "positive pos bullish 1 +1 1.0",
    "neutral": "neutral neu 0 0.0",
    "negative": "negative neg bearish -1 −1 -1.0",
}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split()}


class Example(Struct, frozen=True):
    """A text with a label as a whole, or one for each company as the text writes it, or both."""

    text: str
    label: Label | None = None
    targets: dict[str, Label] = {}
    lang: str | None = None


def read_examples(path: Path, lang: str | None = None) -> list[Example]:
    """The rows of a JSON Lines or CSV file. `lang` is for those that give none."""
    examples = []
    written = set()
    for line, row in _rows(path):
        where = f"{path}, line {line}"
        text, label, targets = row.get("text"), row.get("label"), row.get("targets") or {}
        label = None if label == "" else label
        if row.get("company"):
            label, targets = None, {str(row["company"]): label}
        if not (text and isinstance(text, str) and isinstance(targets, dict)) or (label is None and not targets):
            raise TickerstormError(
                f'{where}: a row needs a text, and a label or targets such as {{"$AAPL": "positive"}}.'
            )
        written |= {str(each).strip() for each in (label, *targets.values()) if each is not None}
        labels = {name: _label(each, where) for name, each in targets.items()}
        tag = str(row.get("lang") or "").lower() or lang
        examples.append(Example(text, None if label is None else _label(label, where), labels, tag))
    if not examples:
        raise TickerstormError(f"{path} holds no labelled texts.")
    if written & {"0", "0.0"} and not written & {"-1", "−1", "-1.0"}:
        raise TickerstormError(
            f"{path}: with no -1, the label 0 may be neutral or negative; write the labels as words."
        )
    return examples


def _label(written: object, where: str) -> Label:
    if (label := _LABELS.get(str(written).strip().lower())) is None:
        raise TickerstormError(f"{where}: the label {str(written)[:40]!r} is not positive, neutral or negative.")
    return label


def _rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        with path.expanduser().open(encoding="utf-8-sig", newline="") as stream:
            lines = ((number, text) for number, text in numbered_lines(stream) if text is None or text.strip())
            for index, (number, text) in enumerate(lines):
                if index == 0 and not (text or "").lstrip().startswith(("{", "[")):
                    yield from ((row.line, row.cells) for row in read_table(path, COLUMNS, ["text", "label"]))
                    return
                yield number, _json_row(text, f"{path}, line {number}")
    except OSError as error:
        raise TickerstormError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise TickerstormError(f"{path} is not UTF-8 text; save it as UTF-8 CSV or JSON Lines.") from None


def _json_row(text: str | None, where: str) -> dict[str, Any]:
    if text is None:
        raise TickerstormError(f"{where}: {TOO_LONG}.")
    try:
        return {column_key(key): value for key, value in msgspec.json.decode(text, type=dict).items()}
    except (msgspec.DecodeError, RecursionError) as error:
        raise TickerstormError(f"{where}: JSON Lines has one object on each line ({error}).") from None


def target_links(example: Example) -> list[Link]:
    """A link for each labelled name that the text holds, with the name in place of a company's id."""
    links = []
    for name in example.targets:
        pattern = rf"(?<!\w)\$?{re.escape(name.removeprefix('$'))}(?!\w)"
        for flags in (re.NOFLAG, re.IGNORECASE) if name.strip("$ ") else ():
            if spans := tuple(match.span() for match in re.finditer(pattern, example.text, flags)):
                links.append(Link(name, "cashtag" if example.text[spans[0][0]] == "$" else "name", spans))
                break
    return links
