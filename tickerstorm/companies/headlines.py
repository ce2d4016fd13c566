"""The turns of phrase that mark a name with a capital as the subject of business news, whatever the news is."""

import re
from collections.abc import Sequence

from tickerstorm.companies.names import Naming
from tickerstorm.companies.words import CUES

_MOVES = 2.4
_ACTS = 0.9
_OWNS = 1.0
_LISTED = 1.8

_OWNS_WITHIN_WORDS = 7

_PRICE_MOVE = re.compile(r" (?:(?:is |was )?[^\W\d]{2,9} [+−-]?|\(?[+−-])\d+(?:[.,]\d+)? ?%")
_LISTING = re.compile(r"\s?(?:,? (?:and|et|en|or|vs\.?|versus)|,|/|&|&amp;)\s?", re.IGNORECASE)


def evidence(text: str, words: list[str], naming: Naming, before: str, behind: str, beside: Sequence[Naming]) -> float:
    """0 or more. `beside` are the names straight before and after it."""
    if not text[naming.start].isupper():
        return 0.0
    found = _LISTED * _is_listed(text, naming, beside)
    if before and before not in CUES["openers"]:
        return found
    if behind not in CUES["not_moves"] and _PRICE_MOVE.match(text, naming.end):
        return found + _MOVES
    rest = words[naming.after : naming.after + _OWNS_WITHIN_WORDS]
    if len(rest) > 1 and rest[0] == behind:
        found += _ACTS * _acts(behind, rest[1])
        found += _OWNS * (not CUES["owns"].isdisjoint(rest[1:]))
    return found


def _acts(verb: str, then: str) -> bool:
    """Whether two words open what a subject does: "to cut", "picks an", "rolls out", "quitte le"."""
    if verb == "to":
        return then in CUES["plans"]
    if verb in CUES["phrase_ends"] or verb in CUES["copulas"]:
        return False
    return then in CUES["objects_abroad"] or (verb[-1] == "s" and (then in CUES["objects"] or then.isdigit()))


def _is_listed(text: str, naming: Naming, beside: Sequence[Naming]) -> bool:
    """Whether a well-known company stands in a row with it: "Dell and HP", "Gap, Boeing"."""
    for other in beside:
        first, second = (other, naming) if other.start < naming.start else (naming, other)
        company = other.spelling.company
        is_peer = company is not naming.spelling.company and "known" in company.tags and text[other.start].isupper()
        if is_peer and other.spelling.doubt < 3 and _LISTING.fullmatch(text, first.end, second.start):
            return True
    return False
