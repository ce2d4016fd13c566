"""Cuts a run of non-spaces into the terms that the tables are written in."""

import re
import unicodedata

from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.text.comparisons import VERDICT_OF

COMPANY = "<company>"
MASK = "\ue000"
"""Stands for each character of a company's name, so that the name itself carries no value."""

_ESCAPED_APOSTROPHE = re.compile(r"&(?:amp;)?(?:\#39|\#x27|apos);")
_TOKEN = re.compile(
    rf"""
    (?P<link>https?:/\S*|www\.\S+|pic\.twitter\.com\S*)
  | (?P<company>(?:[\#@$]?{MASK}+|{CASHTAG.pattern})(?:['’]s\b)?)
  | (?P<verdict>(?P<which>[{"".join(VERDICT_OF)}])(?P=which)*)
  | (?P<user>@\w+)
  | (?P<entity>&(?:amp|gt|lt|quot|\#39);)
  | (?P<face>(?<![\d])(?:[:;=]['-]?[()]|:-?[dp/](?![\w/]))|<3(?!\d))
  | (?P<number>(?P<sign>(?<![\w%+−-])[+−-])?[$€£]?(?:\d+(?:[.,:/]\d+)*|\.\d+)(?P<unit>%|[^\W\d_]{{1,3}}\b)?)
  | (?P<elided>(?:qu|[cdjlmns])['’](?=[aeiouyhàâéèêîôû{MASK}]))
  | (?P<word>(?:[a-z]\.){{2,4}}|(?:vs|inc|corp|co|ltd|mr|dr|est)\.
      | [^\W\d_][\w\u0300-\u036f]*(?:(?:['’]|{_ESCAPED_APOSTROPHE.pattern})[^\W\d_][\w\u0300-\u036f]*)?)
  | (?P<mark>\.{{2,}}|!+|\?+|[\r\n]+|(?<!\w)-+(?!\w)|[^\w\s\#'’"“”‘*\ufe0f\u200d\U0001f3fb-\U0001f3ff-])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ENTITIES = {"&amp;": "&", "&gt;": ">", "&lt;": "<"}
_MARKS = {"…": "...", "–": "-", "—": "-", "\r": "<line>", "\n": "<line>"}
_UNITS = {"%": "percent", "pc": "percent", "pct": "percent", "c": "call", "p": "put", "x": "times"}
_STRETCHED = re.compile(r"(.)\1\1+")
_FIGURES = "0123456789.,:;/%$+-()[]"
_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_HANDLE = re.compile(r"@\w+:?")
_ACCENTS = re.compile("[\u0300-\u036f]")


def terms(chunk: str) -> list[tuple[str, int, int]]:
    """Each term with its start and end. Links, numbers and the like become one term per kind, such as `<-percent>`."""
    if chunk.isalpha():
        return [(folded(chunk), 0, len(chunk))]
    # After a short word, a full stop may belong to an abbreviation.
    if chunk[:-1].isalpha() and chunk[-1] in (",:;!?." if len(chunk) > len("corp.") else ",:;!?"):
        return [(folded(chunk[:-1]), 0, len(chunk) - 1), (chunk[-1], len(chunk) - 1, len(chunk))]
    if chunk[1:].isalpha() and chunk[0] == "#":
        return [(folded(chunk[1:]), 1, len(chunk))]
    found = []
    for match in _TOKEN.finditer(chunk):
        kind, written = match.lastgroup, match[0]
        if kind == "word" or kind == "elided":
            term = folded(written)
        elif kind == "number":
            sign = (match["sign"] or "").replace("−", "-")
            term = f"<{sign}{_UNITS.get((match['unit'] or '').lower(), 'number')}>"
        elif kind == "mark":
            term = "..." if written.startswith("..") else _MARKS.get(written[0], written[0])
        elif kind == "verdict":
            term = f"<{VERDICT_OF[written[0]]}>"
        elif kind == "face":
            term = written.lower().replace("-", "")
        elif kind == "entity":
            term = _ENTITIES.get(written.lower(), "")
        else:
            term = f"<{kind}>"
        if term:
            found.append((term, *match.span()))
    return found


def shape(chunk: str) -> str:
    """A chunk with the same terms in the same places. Numbers, cashtags and handles are many, their shapes few."""
    if not chunk.strip(_FIGURES):
        return chunk.encode().translate(_TO_ZEROS).decode()
    if chunk[0] == "$" and chunk[1:].isalpha() and CASHTAG.fullmatch(chunk):
        return "$".ljust(len(chunk), "A")
    if chunk[0] == "@" and _HANDLE.fullmatch(chunk):
        return "@".ljust(len(chunk) - 1, "a") + (":" if chunk[-1] == ":" else "a")
    return chunk


def folded(word: str) -> str:
    """A word in lower case, without accents, apostrophes or stretched letters: `Isn’t` gives `isnt`."""
    word = word.lower()
    if not word.isascii():
        word = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).lower()).replace("’", "'")
    if "&" in word:
        word = _ESCAPED_APOSTROPHE.sub("'", word)
    if "'" in word[:-1]:
        word = word.removesuffix("'s").replace("'", "")
    return _STRETCHED.sub(r"\1\1", word) if _STRETCHED.search(word) else word
