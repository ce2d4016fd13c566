"""Reads the grammar around a name that is a common word too.

A common noun takes an article or describes the next word, and a company's name stands alone. name_traits.tsv says
how a word behaves in its other meaning:

- `countable`: it needs an article, so "Target is" and "thanks apple" are companies.
- `never-counted`: with an article it is not the company, as "a Ford" may be.
- `verb`: "could target", "to chase".
- `describing`: "Apple Festival", "Chevron scarf".
- `always-a-name`: a missing capital says nothing.
"""

from tickerstorm.companies import vectors
from tickerstorm.companies.cues import CUES
from tickerstorm.companies.names import Occurrence

VERB = "verb"

_ENDS_PHRASE = CUES["phrase_ends"] | CUES["verb_after"] | CUES["act_after"] | {""}
_OF_A_COMPANY = CUES["legal_after"] | CUES["company_after"] | CUES["traders"]


def flag(
    text: str,
    words: list[str],
    occurrence: Occurrence,
    before: str,
    behind: str,
    own: vectors.Vector,
    traits: list[str],
) -> str:
    """The name's part in its sentence. `own` is the company's vector."""
    countable, capital = "countable" in traits, text[occurrence.start].isupper()
    if text.startswith(("'s", "’s"), occurrence.end):
        return "owner without an article" if countable and before not in CUES["noun_before"] else "owner"
    earlier = words[occurrence.first - 2] if before and occurrence.first > 1 else ""
    visited = before == "to" and earlier in CUES["going"]
    if "verb" in traits and not (capital or visited) and (before == "to" or before in CUES["auxiliaries"]):
        return VERB
    if behind in _ENDS_PHRASE:
        acts = behind in CUES["act_after"] or behind in CUES["verb_after"]
        if before in CUES["articles"] or (earlier in ("a", "an") and before not in _ENDS_PHRASE and not acts):
            is_counted = "never-counted" in traits and behind not in CUES["act_after"]
            return "counted" if is_counted else "with an article"
        announces = behind == "to" and capital and not before
        is_bare = countable and (before in CUES["bare_after"] or visited or announces)
        return "without an article" if is_bare else "ends a phrase"
    if "describing" not in traits or text[occurrence.start - 1 : occurrence.start] == "#":
        return "within a phrase"
    of_business = behind in own or behind in _OF_A_COMPANY or behind in vectors.vector("+market")
    return "within a phrase" if of_business or _is_subject(before, behind) else "describes the next word"


def _is_subject(before: str, behind: str) -> bool:
    """Whether the next word is likely a verb: "Apple Weighs", "Will Adobe Grow"."""
    opens = not before or before in CUES["openers"]
    return before in CUES["auxiliaries"] or (opens and behind.endswith(("s", "ed", "ing", "ly")))
