"""The turns of phrase that mark a name with a capital as the subject of business news, whatever the news is."""

import re
from collections.abc import Iterator, Sequence

from tickerstorm.companies.cues import CUES, everyday_words
from tickerstorm.companies.folding import fold
from tickerstorm.companies.names import Occurrence

_OWNS_WITHIN_WORDS = 7

_PRICE_MOVE = re.compile(r" (?:(?:is |was )?[^\W\d]{2,9} [+−-]?|\(?[+−-])\d+(?:[.,]\d+)? ?%")
JOINING = re.compile(rf"\s?(?:,? (?:{'|'.join(sorted(CUES['conjunctions']))})\.?|,|/|&|&amp;)\s?|-", re.IGNORECASE)
"""What stands between two names in a list."""


def flags(
    text: str, words: list[str], occurrence: Occurrence, before: str, behind: str, beside: Sequence[Occurrence]
) -> Iterator[str]:
    """The turns of phrase that the name is in. `beside` are the names straight before and after it."""
    if len(beside) > 1:
        yield from _listed(text, occurrence, beside)
    if text.startswith(", ", occurrence.end) and text.endswith((", ", ": "), 0, occurrence.start):
        yield "between commas"
    if text.startswith((":", " :"), occurrence.end) and not before:
        yield "heads the text"
        if text[occurrence.end] == " ":
            yield "heads the text in the French way"
    elif not occurrence.first:
        yield (
            "opens the text, before a capital"
            if text[occurrence.end + 1 : occurrence.end + 2].isupper()
            else "opens the text"
        )
    if behind:
        yield f"ending -{behind[-2:]}"
        then = words[occurrence.after + 1 : occurrence.after + 2]
        yield f"second {''.join(then)}"
        if behind not in everyday_words() and behind.isalpha():
            yield "a rare word behind"
        if behind in fold(occurrence.alias.company.name).split():
            yield "more of its name behind"
        elif behind in CUES["firm_after"] and text[occurrence.end + 1].isupper():
            yield "another firm's name"
    if text[occurrence.end : occurrence.end + 1] == "-" or text[occurrence.start - 1 : occurrence.start] == "-":
        yield "hyphenated"
    if text.startswith(("'s", "’s"), occurrence.end):
        yield "possessive"
    if before and before not in CUES["openers"]:
        return
    if behind not in CUES["not_moves"] and _PRICE_MOVE.match(text, occurrence.end):
        yield "its price moves"
    rest = words[occurrence.after : occurrence.after + _OWNS_WITHIN_WORDS]
    if len(rest) > 1 and rest[0] == behind:
        if _acts(behind, rest[1]):
            yield "subject acts"
        if not CUES["owns"].isdisjoint(rest[1:]):
            yield "subject owns"
        if behind in CUES["act_after"] or behind in CUES["verb_after"]:
            yield f"subject of a verb, {'?' * occurrence.alias.doubt}"


def _acts(verb: str, then: str) -> bool:
    """Whether two words open what a subject does: "to cut", "picks an", "rolls out", "quitte le"."""
    if verb == "to":
        return then in CUES["plans"]
    if verb in CUES["phrase_ends"] or verb in CUES["copulas"]:
        return False
    return then in CUES["objects_after_any_verb"] or (verb[-1] == "s" and (then in CUES["objects"] or then.isdigit()))


def _listed(text: str, occurrence: Occurrence, beside: Sequence[Occurrence]) -> Iterator[str]:
    """Whether another company stands in a row with it: "Dell and HP", "Gap, Boeing", "Shutterstock-Getty"."""
    for other in beside:
        first, second = (other, occurrence) if other.start < occurrence.start else (occurrence, other)
        company = other.alias.company
        is_peer = company is not occurrence.alias.company and text[other.start].isupper() and other.alias.doubt < 3
        if is_peer and JOINING.fullmatch(text, first.end, second.start):
            yield f"listed with a {'known' if 'known' in company.tags else 'little-known'} company"
