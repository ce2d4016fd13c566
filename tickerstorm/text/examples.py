"""Reads labelled texts, for measuring a model or training one."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from tickerstorm.records import Label, Link


class Example(Struct, frozen=True):
    text: str
    label: Label | None = None
    targets: dict[str, Label] = {}
    lang: str | None = None


def read_examples(path: Path, lang: str | None = None) -> list[Example]:
    rows = msgspec.json.Decoder(Example).decode_lines(path.read_bytes())
    return [msgspec.structs.replace(row, lang=row.lang or lang) for row in rows]


def target_links(example: Example) -> list[Link]:
    """A link for each labelled name that the text holds, with the name in place of a company's id."""
    links = []
    for name in example.targets:
        pattern = rf"(?<!\w)\$?{re.escape(name.removeprefix('$'))}(?!\w)"
        for found in (re.finditer(pattern, example.text), re.finditer(pattern, example.text, re.IGNORECASE)):
            if spans := tuple(match.span() for match in found):
                links.append(Link(name, "cashtag" if example.text[spans[0][0]] == "$" else "name", spans))
                break
    return links
