"""Reads the grammar around a name that is a common word too.

A common noun takes an article or describes the next word, and a company's name stands alone.
"""

from tickerstorm.companies import vectors
from tickerstorm.companies.names import Naming
from tickerstorm.companies.words import CUES

_WITHOUT_ARTICLE = 1.1
_WITH_ARTICLE = -1.2
_AS_VERB = -1.2
_DESCRIBES = -0.4

_ENDS_PHRASE = CUES["phrase_ends"] | CUES["verb_after"] | CUES["act_after"] | {""}
_OF_A_COMPANY = CUES["legal_after"] | CUES["company_after"]


def evidence(text: str, words: list[str], naming: Naming, before: str, behind: str, own: vectors.Vector) -> float:
    """Above 0 for the company and below it for the word. `own` is the company's vector."""
    word = naming.spelling.words[0]
    countable, capital = word in CUES["countable"], text[naming.start].isupper()
    if text.startswith(("'s", "’s"), naming.end):
        return _WITHOUT_ARTICLE * (countable and before not in CUES["noun_before"])
    earlier = words[naming.first - 2] if before and naming.first > 1 else ""
    visited = before == "to" and earlier in CUES["going"]
    if word in CUES["verbs"] and not (capital or visited) and (before == "to" or before in CUES["auxiliaries"]):
        return _AS_VERB
    if behind in _ENDS_PHRASE:
        acts = behind in CUES["act_after"] or behind in CUES["verb_after"]
        if before in CUES["articles"] or (earlier in ("a", "an") and before not in _ENDS_PHRASE and not acts):
            return _WITH_ARTICLE * (word in CUES["never_counted"] and behind not in CUES["act_after"])
        announces = behind == "to" and capital and not before
        return _WITHOUT_ARTICLE * (countable and (before in CUES["bare_after"] or visited or announces))
    if word not in CUES["describing"] or text[naming.start - 1 : naming.start] == "#":
        return 0.0
    of_business = behind in own or behind in _OF_A_COMPANY or behind in vectors.vector("+market")
    return _DESCRIBES * (not of_business and not _is_subject(before, behind))


def _is_subject(before: str, behind: str) -> bool:
    """Whether the next word is likely a verb: "Apple Weighs", "Will Adobe Grow"."""
    opens = not before or before in CUES["openers"]
    return before in CUES["auxiliaries"] or (opens and behind.endswith(("s", "ed", "ing", "ly")))
