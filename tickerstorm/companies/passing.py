"""Tells a company that a post is about from a platform or a handle that it names only in passing."""

import re

from tickerstorm.companies import senses, vectors
from tickerstorm.companies.cues import CUES
from tickerstorm.companies.folding import fold
from tickerstorm.companies.names import Occurrence

_ABOUT_THE_COMPANY = 0.55
_OPENING_HANDLES = re.compile(r"\.?(?:@\w[\w.-]*+\s++){2,50}+")


def is_only_the_place(text: str, words: list[str], occurrence: Occurrence) -> bool:
    """Whether a platform is only where something was seen: "on YouTube", "my Etsy shop", "#twitch"."""
    before, behind = senses.neighbours(text, words, occurrence)
    if before == "via":
        return True
    if before == "on" and words[max(occurrence.first - 2, 0)] in CUES["rating"]:
        return False
    if behind in CUES["company_after"] or behind in CUES["legal_after"] or before in CUES["company_before"]:
        return False
    labels = text[occurrence.end : occurrence.end + 1] == ":" or text[occurrence.start - 1 : occurrence.start] in (
        "#",
        "(",
        "|",
    )
    if before in CUES["passing_before"] or behind in CUES["passing_after"] or before in CUES["passing_nouns_before"]:
        needed = 1.6
    elif behind in vectors.of_company(occurrence.alias.company):
        return False
    elif before in CUES["noun_before"] or (labels and (occurrence.alias.via == "product" or occurrence.alias.doubt)):
        needed = 0.7
    else:
        return False
    nearby = senses.context(words, occurrence)
    market = vectors.closeness(vectors.vector("+market"), nearby)
    return 1.7 * market + 0.8 * vectors.closeness(vectors.of_company(occurrence.alias.company), nearby) < needed


def is_retweeted(text: str, start: int) -> bool:
    """Whether this is the handle of "RT @name:", which gives the author."""
    return text.endswith("RT @", 0, start)


def is_carried_along(text: str, words: list[str], occurrence: Occurrence, named_at: set[int]) -> bool:
    """Whether a handle is only one of those that open a reply: X puts everyone in the thread there.

    `named_at` holds the start of each name in the text. The first of two handles is the one that is answered.
    """
    row = _OPENING_HANDLES.match(text)
    if row is None or occurrence.start >= row.end():
        return False
    starts = [handle.end() for handle in re.finditer("@", row[0])]
    if named_at.issuperset(starts) or (len(starts) == 2 and occurrence.start == starts[0]):
        return False
    said = set(words[len(fold(row[0]).split()) :][: 2 * senses.WINDOW_WORDS])
    subjects = vectors.of_company(occurrence.alias.company), vectors.vector("+market"), vectors.vector("+customer")
    return sum(vectors.closeness(vector, said) for vector in subjects) < _ABOUT_THE_COMPANY
