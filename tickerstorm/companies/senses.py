"""Decides whether a name that is also an everyday word means the company."""

import re
from collections.abc import Sequence

from tickerstorm.companies import grammar, headlines, vectors
from tickerstorm.companies.names import Naming
from tickerstorm.companies.words import CUES

WINDOW_WORDS = 25

# Evidence is counted in telling words: a name is linked when the sum is above 0.
# By degree of doubt, the start that a name gets from how it is written.
_MID_SENTENCE_CAPITAL = (0.0, 1.0, -0.45, -2.4)
_ANY_CAPITAL = (0.0, 0.5, -0.7, -2.6)
_NEVER = -99.0
_LOWER_CASE = (0.0, -0.6, -1.4, _NEVER)
_LITTLE_KNOWN = -0.45
_SPELT_OUT = 1.0
_HASHTAG = 0.4
_NOUN_WITH_CAPITAL = 0.6
_LEGAL_FORM = 4.5
_COMPANY_CUE = 2.4
_ACT_CUE = 1.1
_FIRM_CUE = 0.7
_NOUN_CUE = -0.7
_PART_OF_LONGER_NAME = -1.3
_BESIDE_OTHER_COMPANY = 0.6
_MOST_FROM_MARKET = 1.8
_MOST_FROM_COMPANY = 2.4
_OTHER_MEANING = 1.6
_OTHER_SUBJECTS = 0.5
_NEIGHBOUR = 0.5
_MARGIN = 0.45
"""What a name that mostly means the company must win by, since its capital alone starts it above 0."""
_CONTESTED_MARGIN = 0.6

_LOWER_CASE_WORD = re.compile(r" [a-zà-ÿ]{4}|^[a-z]| (?:is|was|are|has|de|le|la|het|een) ")
_NEXT_IS_CAPITAL = re.compile(r"[ -][A-Z][a-zà-ÿ]")


def neighbours(text: str, words: list[str], naming: Naming) -> tuple[str, str]:
    """The words straight before and after a name, past a possessive; "" where punctuation comes between."""
    start, end, after = naming.start, naming.end, naming.after
    start -= text[start - 1 : start] in ("@", "#")
    joined = naming.first and start > 1 and text[start - 1] in " '’-" and text[start - 2].isalnum()
    if text[end : end + 1] in ("'", "’") and words[after : after + 1] == ["s"]:
        end, after = end + 2, after + 1
    follows = after < len(words) and (
        (text[end] in " -" and text[end + 1].isalnum()) or text.startswith((", Inc", ", INC"), end)
    )
    behind = words[after] if follows else ""
    # With its full stops, a legal form falls into single letters.
    return words[naming.first - 1] if joined else "", "nv" if text.startswith((" S.A.", " N.V."), end) else behind


def context(words: list[str], naming: Naming) -> set[str]:
    """The words around a name, which never vouches for itself."""
    nearby = set(words[max(naming.first - WINDOW_WORDS, 0) : naming.after + WINDOW_WORDS])
    return nearby.difference(naming.spelling.words)


def means_company(
    text: str, words: list[str], naming: Naming, beside: Sequence[Naming], settled: bool, others: bool
) -> bool:
    """`beside` are the names next to it in the text.

    `settled` if the post surely names this company elsewhere; `others` if it surely names another.
    """
    spelling, start = naming.spelling, naming.start
    name = "_".join(spelling.words)
    other_meaning = vectors.vector(name)
    before, behind = neighbours(text, words, naming)
    handle = text[start - 1 : start] == "@"
    if not handle and (f"{before}_{name}" in other_meaning or f"{name}_{behind}" in other_meaning):
        return False
    written = text[start : naming.end]
    if spelling.text.isascii() and not written.replace("’", "'").isascii():
        return False
    if written[0].isdigit() and text[start - 1 : start] in (".", ",", "€", "£"):
        return False
    company = spelling.company
    known = "known" in company.tags
    if settled or (known and spelling.via == "name" and handle and spelling.doubt < 3):
        return True
    if company.cashtags and f"({company.cashtags[0]})" in text[naming.end : naming.end + 40]:
        return True

    nearby = context(words, naming)
    own = vectors.of_company(company)
    evidence = _from_writing(text, words, naming, before, behind in own) + _from_cues(naming, before, behind)
    evidence += headlines.evidence(text, words, naming, before, behind, beside)
    evidence += min(vectors.closeness(own, nearby), _MOST_FROM_COMPANY)
    if spelling.doubt < 3:
        # Market talk has "target" and "ups" in it too, so it says little for a name without its capital.
        most = _MOST_FROM_MARKET / 3 if other_meaning and written.islower() else _MOST_FROM_MARKET
        evidence += min(vectors.closeness(vectors.vector("+market"), nearby), most)
        evidence += _BESIDE_OTHER_COMPANY * others if known else _LITTLE_KNOWN
    elif behind in CUES["company_after"] or behind in CUES["act_after"]:
        evidence += min(vectors.closeness(vectors.vector("+market"), nearby - {behind}), _MOST_FROM_MARKET / 2)
    if not other_meaning:
        return evidence > _OTHER_SUBJECTS * vectors.closeness(vectors.vector("+everyday"), nearby)
    evidence += grammar.evidence(text, words, naming, before, behind, own)
    evidence += _NEIGHBOUR * (own.get(behind, 0.0) - other_meaning.get(behind, 0.0) - other_meaning.get(before, 0.0))
    margin = _CONTESTED_MARGIN if name in CUES["contested"] else _MARGIN * (spelling.doubt == 1)
    return evidence > margin + _OTHER_MEANING * vectors.closeness(other_meaning, nearby)


def _from_writing(text: str, words: list[str], naming: Naming, before: str, own_word_follows: bool) -> float:
    """A capital tells most in the middle of a sentence, and nothing good beside another one: Harrison Ford."""
    spelling, start, end = naming.spelling, naming.start, naming.end
    written, doubt = text[start:end], spelling.doubt
    if spelling.text.isupper():
        capitalised = written.isupper()
    else:
        capitalised = not written.islower() and (len(spelling.words) == 1 or not written[1:].islower())
        capitalised |= written == spelling.text
    if not capitalised:
        if doubt == 1 and spelling.words[0] in CUES["always_names"]:
            return _PART_OF_LONGER_NAME if before in CUES["first_names"] else _ANY_CAPITAL[doubt]
        doubt += doubt == 1 and spelling.text.isupper() and len(written) < 4
        return _LOWER_CASE[doubt] + _HASHTAG * (text[start - 1 : start] == "#")
    if before in CUES["first_names"]:
        return _ANY_CAPITAL[doubt] + _PART_OF_LONGER_NAME
    at = start - 1 - len(before)
    after_capital = before and text[at : start - 1].istitle() and not _opens_sentence(before)
    if after_capital and doubt > 1 and len(spelling.words) == 1 and "known" not in spelling.company.tags:
        return _NEVER
    if not _LOWER_CASE_WORD.search(text, max(start - 80, 0), end + 80):
        return _ANY_CAPITAL[doubt]
    if _is_spelt_out(text, naming) and not after_capital:
        return _MID_SENTENCE_CAPITAL[doubt] + _SPELT_OUT
    # Any three letters may be an airport's or a person's initials.
    evidence = (_MID_SENTENCE_CAPITAL if before and not (doubt > 1 and written.isupper()) else _ANY_CAPITAL)[doubt]
    if before and doubt == 2 and spelling.words[0] in CUES["countable"] and written.istitle():
        evidence += _NOUN_WITH_CAPITAL
    if after_capital:
        mid_sentence = text[max(at - 2, 0) : at].strip().isalnum()
        return evidence + _PART_OF_LONGER_NAME * (1 if mid_sentence else 0.6)
    famous = doubt == 1 and "known" in spelling.company.tags
    if not famous and not own_word_follows and _NEXT_IS_CAPITAL.match(text, end):
        evidence += _PART_OF_LONGER_NAME * (words[naming.after] not in CUES["legal_after"])
    return evidence


def _is_spelt_out(text: str, naming: Naming) -> bool:
    """Whether a little-known name of several words has all its capitals, as in "Titan Machinery amends"."""
    spelling = naming.spelling
    whole = text[naming.start : naming.end] == spelling.text and not _NEXT_IS_CAPITAL.match(text, naming.end)
    return whole and len(spelling.words) > 1 and "known" not in spelling.company.tags


def _opens_sentence(word: str) -> bool:
    return word in CUES["openers"] or word in CUES["noun_before"] or word in vectors.vector("+market")


def _from_cues(naming: Naming, before: str, behind: str) -> float:
    if behind in CUES["legal_after"]:
        return _LEGAL_FORM
    if behind in CUES["company_after"] or before in CUES["company_before"]:
        return _COMPANY_CUE
    if before in CUES["noun_before"]:
        return _NOUN_CUE * (naming.spelling.doubt > 1 or not behind)
    subject = naming.spelling.words[0] in CUES["countable"] and (not before or before in CUES["openers"])
    if subject and behind in ("is", "was") and naming.spelling.words[0] in CUES["named_alike"]:
        return _ACT_CUE / 2
    if subject and (behind in CUES["verb_after"] or (behind.endswith("ed") and naming.spelling.doubt > 1)):
        return _ACT_CUE
    if behind.isdigit() and naming.spelling.doubt > 1 and naming.spelling.via == "name":
        return _NOUN_CUE
    return _ACT_CUE * (behind in CUES["act_after"]) + _FIRM_CUE * (
        before in CUES["firm_before"] and naming.spelling.doubt > 1
    )
