"""The linear reader, whose table `python -m training.worth` writes."""

import struct
from collections.abc import Sequence
from functools import cache
from math import sqrt
from pathlib import Path

from tickerstorm.records import Link
from tickerstorm.text.spans import Span
from tickerstorm.text.weights import WEIGHTS
from tickerstorm.text.worth.features import Feature, features, stems
from tickerstorm.text.worth.logits import OUTPUTS, PRICE

TABLE = WEIGHTS / "worth.tsv"
COLUMNS = (*OUTPUTS, PRICE)
UNIT = 0.1
"""Of a weight in the table."""

_LANES = struct.Struct(f"<{len(COLUMNS)}I")
_ZERO = 1 << 31
_ZEROS = int.from_bytes(_LANES.pack(*[_ZERO] * len(COLUMNS)), "little")


class LinearReader:
    """Holds all of a feature's weights side by side in one integer, so that one sum serves them all."""

    def __init__(self, path: Path = TABLE) -> None:
        self._table: dict[Feature, int] = {}
        for line in path.read_text(encoding="utf-8").split("\n"):
            name, _, cells = line.partition("\t")
            if cells:
                first, _, second = name.partition(" ")
                self._table[(first, second) if second else name] = sum(map(_packed, cells.split()))

    def logits(self, text: str, links: Sequence[Link], own: Sequence[Span]) -> list[float]:
        """Of COLUMNS, for the company at the spans `own`."""
        words, pairs, part = features(text, links, own)
        known = self._table.get
        total = sum(filter(None, map(known, pairs)), _ZEROS)
        for word in words:
            total += known(word) or sum(filter(None, map(known, stems(word))))
        # A word says less in a long text, and the company's part does not.
        divisor = divisor_of(len(words) + len(pairs))
        total += divisor * self._table[part]
        scale = UNIT / divisor
        return [scale * (lane - _ZERO) for lane in _LANES.unpack(total.to_bytes(_LANES.size, "little"))]


linear_reader = cache(LinearReader)
"""One for the process."""


def divisor_of(features: int) -> int:
    return round(sqrt(features + 1))


@cache
def _packed(cell: str) -> int:
    output, _, weight = cell.partition("=")
    return int(weight) << 32 * COLUMNS.index(output)
