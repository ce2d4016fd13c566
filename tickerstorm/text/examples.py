"""Reads labelled texts, for measuring a model or training one."""

from pathlib import Path

import msgspec
from msgspec import Struct

from tickerstorm.records import Label


class Example(Struct, frozen=True):
    text: str
    label: Label | None = None
    targets: dict[str, Label] = {}
    lang: str | None = None


def read_examples(path: Path, lang: str | None = None) -> list[Example]:
    rows = msgspec.json.Decoder(Example).decode_lines(path.read_bytes())
    return [msgspec.structs.replace(row, lang=row.lang or lang) for row in rows]
