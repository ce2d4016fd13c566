"""Gathers the clues to whether a name that is also an everyday word means the company."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from tickerstorm.companies import grammar, headlines, name_uses, vectors
from tickerstorm.companies.cues import CUES, everyday_words
from tickerstorm.companies.names import Occurrence
from tickerstorm.companies.weights import NAME, Clues

WINDOW_WORDS = 25
SHORT_POST_WORDS = 3

_MIN_CONFIRMED_USES = 5
_MAX_CLOSENESS = 3.0
_SETTLING_BEHIND = CUES["legal_after"] | CUES["officer_after"]
_POINTING_BEHIND = CUES["company_after"] | CUES["legal_after"] | CUES["act_after"]
_TELLING_BEHIND = _POINTING_BEHIND | CUES["verb_after"] | {"to"}
_LOWER_CASE_WORD = re.compile(rf" [a-zà-ÿ]{{4}}|^[a-z]| (?:{'|'.join(sorted(CUES['prose']))}) ")
_NEXT_IS_CAPITAL = re.compile(r"[ -][A-Z][a-zà-ÿ]")


class Scene(Struct, frozen=True, gc=False):
    """The text in which a doubtful name or ticker stands."""

    text: str
    words: list[str]
    beside: Sequence[Occurrence]
    """The name itself, and those next to it in the text."""
    settled: bool
    """Whether the text surely names this company elsewhere."""
    others: bool
    """Whether it surely names another."""
    outlet: bool


def neighbours(text: str, words: list[str], occurrence: Occurrence) -> tuple[str, str]:
    """The words straight before and after a name, past a possessive; "" where punctuation comes between."""
    start, end, after = occurrence.start, occurrence.end, occurrence.after
    start -= text[start - 1 : start] in ("@", "#")
    joined = occurrence.first and start > 1 and text[start - 1] in " '’-" and text[start - 2].isalnum()
    if text[end : end + 1] in ("'", "’") and words[after : after + 1] == ["s"]:
        end, after = end + 2, after + 1
    follows = after < len(words) and (
        (text[end] in " -" and text[end + 1].isalnum()) or text.startswith((", Inc", ", INC"), end)
    )
    behind = words[after] if follows else ""
    # With its full stops, a legal form falls into single letters.
    return words[occurrence.first - 1] if joined else "", "nv" if text.startswith((" S.A.", " N.V."), end) else behind


def context(words: list[str], occurrence: Occurrence) -> set[str]:
    """The words around a name, which never vouches for itself."""
    nearby = set(words[max(occurrence.first - WINDOW_WORDS, 0) : occurrence.after + WINDOW_WORDS])
    return nearby.difference(occurrence.alias.words)


def clues(occurrence: Occurrence, scene: Scene) -> Clues | bool:
    """The clues to weigh, or the answer where it is plain."""
    text, words, beside = scene.text, scene.words, scene.beside
    alias = occurrence.alias
    company, name = alias.company, "_".join(alias.words)
    known, other_meaning = "known" in company.tags, vectors.vector(name)
    before, behind = neighbours(text, words, occurrence)
    is_handle = text[occurrence.start - 1 : occurrence.start] == "@"
    in_phrase = not is_handle and (f"{before}_{name}" in other_meaning or f"{name}_{behind}" in other_meaning)
    misspelt = len(alias.words) == 1 and name != words[occurrence.first]
    if _is_part_of_something(text, occurrence, before, misspelt):
        return False
    if scene.settled or (known and alias.via == "name" and is_handle and alias.doubt < 3):
        return not in_phrase
    written = text[occurrence.start : occurrence.end]
    follows_capital = bool(before) and text[occurrence.start - 1 - len(before)].isupper()
    is_plain = known and written == alias.text and not (follows_capital or in_phrase)
    if is_plain and ((alias.doubt == 1 and not other_meaning) or (alias.doubt < 3 and behind in _SETTLING_BEHIND)):
        return True
    is_stray = alias.doubt > 1 and not (
        known or scene.outlet or _may_be_subject(text, occurrence, before, behind, beside)
    )
    if is_stray and alias.doubt == 3:
        return False
    is_pointed = behind in _POINTING_BEHIND or text.startswith(" :", occurrence.end)
    if alias.doubt == 3 and not (is_pointed or scene.outlet) and name_uses.is_nearly_always_a_word(name):
        return False
    nearby, own = context(words, occurrence), vectors.of_company(company)
    is_unopposed = other_meaning.keys().isdisjoint(nearby)
    if is_plain and is_unopposed and alias.doubt == 1 and scene.others:
        return True
    market = _closeness(vectors.vector("+market"), nearby - {behind})
    is_obscure = is_stray and name_uses.uses(name).confirmed < _MIN_CONFIRMED_USES
    if is_obscure and not market and own.keys().isdisjoint(nearby) and (name.isalpha() or alias.text != company.name):
        return False
    is_pointed = is_pointed or "%" in text or len(beside) > 1
    if alias.doubt == 3 and not (market or is_pointed or scene.outlet) and own.keys().isdisjoint(nearby):
        return False

    sort = f"{'?' * alias.doubt}{'' if known else ' little-known'}{' phrase' * (len(alias.words) > 1)}"
    case, traits = _case(text, occurrence, before), name_uses.traits(name)
    flags = ["always", sort, case, f"{case}, {sort}", alias.via, f"before {before}", f"behind {behind}"]
    flags += _from_cues(occurrence, before, behind, traits)
    if case == "lower case":
        flags += _of_lower_case(text, occurrence, before, traits)
    else:
        flags += _of_capital(text, words, occurrence, before, case, behind in own, traits)
        flags += headlines.flags(text, words, occurrence, before, behind, beside)
    if misspelt:
        flags.append("misspelt")
    if len(words) <= SHORT_POST_WORDS:
        flags.append(f"short post, {sort}")
    if scene.others:
        flags.append("another company" if known else "another company, little-known")
    if scene.outlet:
        flags.append("in news")
    if not known:
        flags += (f"size {company.size}", "its whole name" if alias.text == company.name else "a short name")
    if in_phrase:
        flags.append("in another meaning's phrase")
    if other_meaning:
        part = grammar.flag(text, words, occurrence, before, behind, own, traits)
        if part == grammar.VERB:
            return False
        flags += ("has another meaning", part, f"{part}, {'market' if market else 'no market'}")
        if is_unopposed:
            flags.append(f"no word of another meaning, {case}, {sort}")
    features = dict.fromkeys(flags, 1.0)
    if case != "lower case":
        features |= name_uses.features(name)
    features["market words"] = features[f"market words, {case}"] = features[f"market words, {sort}"] = market
    if not market:
        features[f"no market word, {sort}"] = 1.0
    features["the company's words"] = _closeness(own, nearby)
    features["the company's word behind"] = own.get(behind, 0.0)
    if other_meaning:
        features["another meaning's words"] = _closeness(other_meaning, nearby)
        features["another meaning's word beside"] = other_meaning.get(behind, 0.0) + other_meaning.get(before, 0.0)
    else:
        features["everyday words"] = _closeness(vectors.vector("+everyday"), nearby)
    return Clues(NAME, name, company.id, occurrence.start, occurrence.end, features, nearby, scene.outlet)


def _is_part_of_something(text: str, occurrence: Occurrence, before: str, misspelt: bool) -> bool:
    """Of a foreign word, of an amount ("€3M"), of a clipped word ("f'ing") or of a hashtag ("#wallart")."""
    written, sign = text[occurrence.start : occurrence.end], text[occurrence.start - 1 : occurrence.start]
    if not written.isascii() and occurrence.alias.text.isascii() and not written.replace("’", "'").isascii():
        return True
    if sign in ("'", "’"):
        return bool(before) and before not in CUES["elisions"]
    return (written[0].isdigit() and sign in (".", ",", "€", "£")) or (misspelt and sign == "#")


def _may_be_subject(text: str, occurrence: Occurrence, before: str, behind: str, beside: Sequence[Occurrence]) -> bool:
    """Whether a verb, a figure, a cue or another name is next to it. If not, a word that is seldom a name is none."""
    if behind in _TELLING_BEHIND or behind.endswith(("s", "ed")) or before in CUES["company_before"]:
        return True
    end = occurrence.end
    if "%" in text[end : end + 14] or text.startswith(("'s", "’s", " :"), end):
        return True
    return any(0 < max(other.start - end, occurrence.start - other.end) <= len(", and ") for other in beside)


def _closeness(vector: vectors.Vector, nearby: set[str]) -> float:
    """The first telling word says more than the third."""
    return float(min(vectors.closeness(vector, nearby), _MAX_CLOSENESS) ** 0.7)


def _case(text: str, occurrence: Occurrence, before: str) -> str:
    """A capital tells most in the middle of a sentence in which other words have none."""
    alias, start, end = occurrence.alias, occurrence.start, occurrence.end
    written = text[start:end]
    if alias.text.isupper():
        capitalised = written.isupper()
    else:
        capitalised = not written.islower() and (len(alias.words) == 1 or not written[1:].islower())
        capitalised |= written == alias.text
    if not capitalised:
        return "lower case"
    if not _LOWER_CASE_WORD.search(text, max(start - 80, 0), end + 80):
        return "among capitals"
    if written.isupper():
        return "in capitals"
    return "capital in mid-sentence" if before else "capital at the start"


def _of_lower_case(text: str, occurrence: Occurrence, before: str, traits: list[str]) -> Iterator[str]:
    alias = occurrence.alias
    if "always-a-name" in traits:
        yield "behind a first name" if before in CUES["first_names"] else "always a name"
    if alias.text.isupper():
        yield "initials in lower case"
    if text[occurrence.start - 1 : occurrence.start] == "#":
        yield "hashtag"


def _of_capital(
    text: str,
    words: list[str],
    occurrence: Occurrence,
    before: str,
    case: str,
    own_word_follows: bool,
    traits: list[str],
) -> Iterator[str]:
    """Beside another capital, a name is often part of a longer one: Harrison Ford."""
    alias, start, end = occurrence.alias, occurrence.start, occurrence.end
    at = start - 1 - len(before)
    if before in CUES["first_names"]:
        yield "behind a first name"
    elif before and text[at : start - 1].istitle() and not _opens_sentence(before):
        if case == "among capitals" or text[max(at - 2, 0) : at].strip().isalnum():
            yield f"behind a capital, {case}"
        else:
            is_ordinary = before.endswith(("ed", "ing", "ly")) or before.startswith("un") or before in everyday_words()
            yield "behind an ordinary first word" if is_ordinary else "behind a rare first word"
        if "known" not in alias.company.tags:
            yield "behind a capital, little-known"
    elif before and "countable" in traits and case == "capital in mid-sentence":
        yield "noun with a capital"
    if (
        not own_word_follows
        and _NEXT_IS_CAPITAL.match(text, end)
        and words[occurrence.after] not in CUES["legal_after"]
    ):
        yield f"before a capital, {case}"
        yield f"before a capital, {'?' * alias.doubt}"
    if text[start:end] == alias.text and not alias.text.istitle():
        yield "its own odd capitals"


def _opens_sentence(word: str) -> bool:
    return word in CUES["openers"] or word in CUES["noun_before"] or word in vectors.vector("+market")


_AFTER = ("legal_after", "officer_after", "company_after", "act_after", "verb_after")
_BEFORE = ("company_before", "noun_before", "firm_before", "bare_after")


def _from_cues(occurrence: Occurrence, before: str, behind: str, traits: list[str]) -> list[str]:
    flags = [cue for cue in _AFTER if behind in CUES[cue]] + [cue for cue in _BEFORE if before in CUES[cue]]
    flags += [f"{cue}, {'?' * occurrence.alias.doubt}" for cue in flags]
    opens = not before or before in CUES["openers"]
    if opens and "countable" in traits and (behind in CUES["verb_after"] or behind.endswith("ed")):
        flags.append("subject without an article")
    if behind.isdigit():
        flags.append(f"number behind, {occurrence.alias.via}")
    if before.isdigit():
        flags.append("number before")
    return flags
