"""TF-IDF vectors of the words that go with a company, with the market, and with a name's other meaning."""

import functools
from collections.abc import Set
from math import fsum

from tickerstorm.companies.company import DATA, Company, keyed_rows
from tickerstorm.companies.folding import fold

Vector = dict[str, float]

_VECTORS = DATA / "vectors.tsv"


def closeness(vector: Vector, words: Set[str]) -> float:
    """The dot product with a set of words. A telling word weighs 1, and a common one less."""
    shared = vector.keys() & words
    # An exact sum, since the order of a set differs between processes.
    return fsum(map(vector.__getitem__, shared)) if shared else 0.0


def of_company(company: Company) -> Vector:
    shipped = vector("+coin" if "coin" in company.tags else company.id)
    return shipped | dict.fromkeys(fold(company.about).split(), 1.0) if company.about else shipped


@functools.cache
def vector(subject: str) -> Vector:
    """The vector of a company id, a `+topic`, or the other meaning of a `$CASHTAG` or a name in lower case."""
    weights: Vector = {}
    for item in keyed_rows(_VECTORS).get(subject, "").split():
        if item[0] == "+":
            weights |= vector(item)
        else:
            word, _, weight = item.partition(":")
            weights[word] = max(float(weight), weights.get(word, 0.0))
    return weights


def has_vector(subject: str) -> bool:
    return subject in keyed_rows(_VECTORS)
