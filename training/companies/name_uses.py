"""Counts how each doubtful name is used in headlines: as a word, with a capital, and with a sign of its company."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tickerstorm.companies.company import Company
from tickerstorm.companies.cues import CUES
from tickerstorm.companies.folding import fold
from training.companies.everyday import frequencies
from training.headlines import feed_items

COLUMNS = ("name", "commonness", "in lower case", "with a capital", "confirmed")

Counts = dict[tuple[str, ...], list[int]]

_CONFIRMING = (CUES["legal_after"] | CUES["company_after"] | {"reports", "announces"}) - {"stock"}
"""Any trade can stand before "stock"."""
_WORD = re.compile(r"\S+")


def count(companies: list[Company]) -> Counts:
    """A use is confirmed by the company's ticker in the headline, a feed's tag, or a word like "shares" behind it."""
    owners = {tuple(fold(name).split()): c for c in reversed(companies) for name in (*c.names, *c.products)}
    longest: dict[str, int] = defaultdict(int)
    for name in filter(None, owners):
        longest[name[0]] = max(longest[name[0]], len(name))
    counts: Counts = defaultdict(lambda: [0, 0, 0])
    for item in feed_items():
        text, tagged = item["text"], item.get("tagged", ())
        places = list(_WORD.finditer(fold(text)))
        words, after = [place[0] for place in places], 0
        for first, word in enumerate(words if not text.islower() else ()):
            if first < after or word not in longest:
                continue
            for name in (tuple(words[first : first + size]) for size in range(longest[word], 0, -1)):
                if company := owners.get(name):
                    after = first + len(name)
                    written = text[places[first].start() : places[after - 1].end()]
                    is_lower = written.islower() or (len(name) > 1 and written[1:].islower() and name[-1] != "s")
                    counts[name][not is_lower] += 1
                    rest = text.replace(written, "")
                    has_ticker = not {*re.findall("[A-Z]{2,}", rest), *tagged}.isdisjoint(company.cashtags)
                    confirmed = has_ticker or not _CONFIRMING.isdisjoint(words[after : after + 1])
                    counts[name][2] += confirmed and not is_lower
                    break
    return dict(counts)


def rows(companies: Iterable[Company], counts: Counts) -> Iterator[tuple[str, ...]]:
    """A phrase is as common in English as its rarest word."""
    english = frequencies(("en",))
    names = {tuple(fold(name).split()) for c in companies for name in (*c.names, *c.products) if c.is_doubtful(name)}
    for name in sorted(filter(None, names)):
        zipf = min(english.get(word, 0.0) for word in name)
        yield "_".join(name), f"{zipf:.1f}", *map(str, counts.get(name, (0, 0, 0)))
