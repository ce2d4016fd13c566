"""A linear classifier of posts, read from the tables that `python -m training.kind` writes."""

from collections.abc import Sequence
from math import exp, sqrt
from pathlib import Path

from tickerstorm.languages import files_named
from tickerstorm.records import FILINGS, OUTLETS, Kind, Link, Network
from tickerstorm.text.kind.features import Feature, features

TABLE = "kind.tsv"
BASE_LANGUAGE = "en"
"""Its words turn up in posts of every language, so its table serves wherever another is silent or missing."""

UNIT = 0.1
"""Of a weight in a table."""

PLAIN_ADVERT = 4.0
"""The log of the odds beyond which even a news feed's item is an advert."""

_LANE_BITS = 21
_LANE = (1 << _LANE_BITS) - 1
_HALF = 1 << (_LANE_BITS - 1)

Table = dict[Feature, int]
"""A feature's three weights lie side by side in one integer, so that one sum serves them all."""


class KindClassifier:
    def __init__(self) -> None:
        self._files = files_named(TABLE)
        self._tables = {BASE_LANGUAGE: _read(self._files[BASE_LANGUAGE])}

    def kind(self, text: str, lang: str, links: Sequence[Link], network: Network = "plain") -> Kind:
        """Decides first between the company as an investment or business and all else, then within that pair."""
        if network == FILINGS:
            return "business"
        business, consumer, advert = self._log_odds(text, lang, links)
        if network in OUTLETS:
            relevant = advert - max(business, 0) < PLAIN_ADVERT or advert < consumer
        else:
            top = max(0, business, consumer, advert)
            relevant = exp(-top) + exp(business - top) >= exp(consumer - top) + exp(advert - top)
        if relevant:
            return "business" if business > 0 else "market"
        return "advert" if advert > consumer else "consumer"

    def _log_odds(self, text: str, lang: str, links: Sequence[Link]) -> tuple[float, float, float]:
        """Of business, consumer and advert, each against market."""
        table = self._tables.get(lang) or self._load(lang)
        found, shape = features(text, links)
        business, consumer, advert = _unpacked(sum(filter(None, map(table.get, found))))
        # A word says less in a long post, and the shape does not.
        priors, scale = _unpacked(table[shape]), UNIT / sqrt(len(found) or 1)
        return (
            scale * business + UNIT * priors[0],
            scale * consumer + UNIT * priors[1],
            scale * advert + UNIT * priors[2],
        )

    def _load(self, lang: str) -> Table:
        base = self._tables[BASE_LANGUAGE]
        if lang not in self._files:
            return base
        self._tables[lang] = base | _read(self._files[lang])
        return self._tables[lang]


def _packed(business: int, consumer: int, advert: int) -> int:
    return business + (consumer << _LANE_BITS) + (advert << 2 * _LANE_BITS)


_HALVES = _packed(_HALF, _HALF, 0)


def _unpacked(total: int) -> tuple[int, int, int]:
    total += _HALVES
    return (total & _LANE) - _HALF, (total >> _LANE_BITS & _LANE) - _HALF, total >> 2 * _LANE_BITS


def _read(path: Path) -> Table:
    table: Table = {}
    for line in path.read_text(encoding="utf-8").split("\n"):
        if line.count("\t") == 3:
            name, business, consumer, advert = line.split("\t")
            first, _, second = name.partition(" ")
            table[(first, second) if second else name] = _packed(int(business), int(consumer), int(advert))
    return table
