"""Finds the companies that a text names."""

import re

from tickerstorm.companies.registry import load_registry
from tickerstorm.records import Link, Via
from tickerstorm.settings import Settings

_TOKEN = re.compile(r"(?<![\w/.])\$?[A-Za-z]+(?:\.[A-Z]{1,2}\b)?")


class Linker:
    def __init__(self, settings: Settings) -> None:
        self._registry = load_registry(settings)
        self._names = {n.lower(): c.id for c in self._registry for n in c.names}

    def might_name(self, text: str) -> bool:
        return bool(self.link(text))

    def link(self, text: str) -> list[Link]:
        found: dict[str, tuple[Via, list[tuple[int, int]]]] = {}
        for match in _TOKEN.finditer(text):
            word = match[0]
            company = self._registry.cashtags.get(word[1:].upper()) if word[0] == "$" else self._names.get(word.lower())
            if company:
                found.setdefault(company, ("cashtag" if word[0] == "$" else "name", []))[1].append(match.span())
        return [Link(company, via, tuple(spans)) for company, (via, spans) in found.items()]
