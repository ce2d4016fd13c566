"""Finds every place where a text spells a company's name or product. What is meant there is decided later."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse, pairwise

from msgspec import Struct

from tickerstorm.companies.company import Company
from tickerstorm.companies.misspellings import Misspellings
from tickerstorm.companies.words import fold
from tickerstorm.records import Via

_MAX_REMEMBERED_WORDS = 60_000
_MAX_WORD_CHARS = 40
_MIN_LETTERS_FOR_SURE_SLIP = 9
_MIN_CHARS_WITHOUT_SIGN = 12
_ADDRESS = re.compile(
    r"(?:https?://|\bwww\.)\S+"
    r"|(?<![\w.@-])[\w.@-]{1,200}\.(?:[a-z]{2,12}/\S*|(?:com|org|net|io|social|app|news|tv|uk|be|nl|fr)\b)"
)
_GAP = re.compile(r"\s{1,3}|[^\w\s]|\s*(?:&amp;|[&+–-])\s*")
_HANDLE = re.compile(r"@\w+(?:[.-]\w+)*")
_FIRST_CJK = "\u2e80"


class Spelling(Struct, frozen=True, gc=False):
    """One way to write a company's name or product."""

    company: Company
    via: Via
    text: str
    words: list[str]
    doubt: int
    """0 if it can mean nothing else, 1 if it mostly means the company, 2 if it mostly does not, 3 if hardly ever."""
    platform: bool = False
    needs: str = ""
    """What the text must hold, letter for letter. It saves a closer look at most ordinary words."""


class Naming(Struct, frozen=True, gc=False):
    """A spelling in a text: `words[first:after]`, which is `text[start:end]`."""

    spelling: Spelling
    first: int
    after: int
    start: int
    end: int


class NameIndex:
    """The spellings of all companies, by their first word or first two words."""

    def __init__(self, companies: Iterable[Company]) -> None:
        self._singles: dict[str, list[Spelling]] = {}
        self._phrases: dict[tuple[str, str], list[Spelling]] = {}
        for company in companies:
            for spelling in _spellings(company):
                if len(spelling.words) == 1:
                    self._singles.setdefault(spelling.words[0], []).append(spelling)
                elif spelling.words:
                    self._phrases.setdefault((spelling.words[0], spelling.words[1]), []).append(spelling)
        self._pairs = frozenset(self._phrases)
        self._misspellings = Misspellings(word for word, found in self._singles.items() if _may_be_misspelt(found[0]))
        self._no_names: set[str] = set()
        self._is_no_name = self._no_names.__contains__

    def openings(self, text: str, words: list[str]) -> set[str]:
        """The words that may start a name in this text. For most posts there is none, and this is all that runs."""
        found = set()
        no_names = self._no_names
        for word in filterfalse(self._is_no_name, words):
            if spellings := self._singles.get(word):
                for spelling in spellings:
                    if spelling.needs in text:
                        found.add(word)
            elif word.isalpha() and self._misspellings.correct(word):
                found.add(word)
            # The random ends of short links would crowd out the real words.
            elif len(word) <= _MAX_WORD_CHARS and (len(word) < 6 or word.isalpha() or word[0] == "$"):
                if len(no_names) >= _MAX_REMEMBERED_WORDS:
                    no_names.clear()
                no_names.add(word)
        for first, _ in self._pairs.intersection(pairwise(words)):
            found.add(first)
        return found

    def find(self, text: str, folded: str, words: list[str], openings: set[str]) -> list[Naming]:
        """The longest spelling at each place, left to right, outside web addresses."""
        namings = []
        padded = f" {folded} "
        cursor = free_from = 0
        blanked = None
        first = -1
        for word in filter(openings.__contains__, words):
            first = words.index(word, first + 1)
            start = padded.find(f" {word} ", cursor)
            cursor = start + 1
            if first < free_from or (naming := self._longest(text, folded, words, first, start)) is None:
                continue
            if not _stands_free(text, naming):
                if blanked is None and not _in_no_address(text, naming):
                    blanked = _ADDRESS.sub(lambda address: "\0" * len(address[0]), text)
                if not _is_whole_name(text, blanked or text, naming):
                    continue
            namings.append(naming)
            free_from = naming.after
        return namings

    def _longest(self, text: str, folded: str, words: list[str], first: int, start: int) -> Naming | None:
        word = words[first]
        best = None
        if first + 1 < len(words):
            for spelling in self._phrases.get((word, words[first + 1]), ()):
                after = first + len(spelling.words)
                if (best is None or after > best.after) and words[first:after] == spelling.words:
                    end = _phrase_end(text, folded, start, spelling)
                    best = Naming(spelling, first, after, start, end) if end else best
        if best:
            return best
        end = start + len(word)
        for spelling in self._singles.get(word, ()):
            if not spelling.needs or text.startswith(spelling.needs, start - (spelling.text[0] == "@" and start > 0)):
                return Naming(spelling, first, first + 1, start, end)
        if word not in self._singles and (meant := self._misspellings.correct(word)):
            right = self._singles[meant][0]
            doubt = right.doubt if len(meant) >= _MIN_LETTERS_FOR_SURE_SLIP else 1
            return Naming(
                Spelling(right.company, right.via, right.text, right.words, doubt, right.platform),
                first,
                first + 1,
                start,
                end,
            )
        return None


def _spellings(company: Company) -> Iterator[Spelling]:
    known = "known" in company.tags
    for text in company.names:
        yield from _variants(company, "name", text, known)
    for text in company.products:
        yield from _variants(company, "product", text, known)
    for tag in company.cashtags if known else ():
        if tag.rfind(".") > 0 and tag[-2:] not in (".A", ".B"):
            yield Spelling(company, "cashtag", tag, fold(tag).split(), 0, needs=tag)
    if "bare" in company.tags:
        ticker = company.id.partition(".")[0]
        doubt, needs = (1, "") if len(ticker) > 3 else (2, ticker)
        yield Spelling(company, "name", ticker, [ticker.lower()], doubt, needs=needs)


def _variants(company: Company, via: Via, text: str, known: bool) -> Iterator[Spelling]:
    mark = company.marks.get(text, "")
    doubt, platform = mark.count("?"), "~" in mark
    words = fold(text).split()
    needs = "@" if text[0] == "@" else text if doubt >= (3 if known else 2) else ""
    yield Spelling(company, via, text, words, doubt, platform, needs)
    if len(words) > 1 and text[0] != "@":
        if " & " in text:
            spelt_out = text.replace("&", "and")
            yield Spelling(company, via, spelt_out, fold(spelt_out).split(), doubt, platform, needs and spelt_out)
        # As in a hashtag or a handle, or typed without the apostrophe or hyphen.
        if known and len(joined := "".join(words)) > 4:
            possessive = words[-1] == "s" and len(words) == 2
            if doubt and not possessive:
                # #ModelS is a car, and "models" is a word.
                yield Spelling(company, via, text, [joined], 1, platform, text.replace(" ", ""))
            elif not (possessive and words[0].title() in company.names):
                yield Spelling(company, via, text, [joined], doubt, platform, needs)


def _may_be_misspelt(spelling: Spelling) -> bool:
    famous = "known" in spelling.company.tags and spelling.via == "name" and spelling.doubt <= 1
    return famous and spelling.text[0].isalpha() and not spelling.text.isupper()


def _phrase_end(text: str, folded: str, start: int, spelling: Spelling) -> int | None:
    """Where a name of several words ends; None if the text parts them as no name does, as by a full stop."""
    end = start + len(spelling.words[0])
    for word in spelling.words[1:]:
        at = folded.find(word, end)
        gap = text[end:at]
        if gap != " " and gap not in spelling.text and not _GAP.fullmatch(gap):
            return None
        end = at + len(word)
    written = text[start:end]
    if spelling.text[0] == "@":
        return end if text[start - 1 : start] == "@" else None
    # "at t" is not AT&T, though "Johnson Johnson" will do.
    lacks_sign = "&" in spelling.text and "&" not in written and len(written) < _MIN_CHARS_WITHOUT_SIGN
    possessive = spelling.words[-1] == "s" and written[-2] == " "
    return None if lacks_sign or possessive or spelling.needs not in written else end


def _stands_free(text: str, naming: Naming) -> bool:
    """Whether a name has a space on either side, or plain punctuation behind it."""
    before, behind = text[naming.start - 1 : naming.start], text[naming.end : naming.end + 2]
    return (not before or before in " \n") and (behind[:1] in " ,!?'’\n" or not behind[1:].strip())


def _in_no_address(text: str, naming: Naming) -> bool:
    """A quick way to tell for most hashtags, handles and names in brackets."""
    start, end = naming.start, naming.end
    opens = start < 2 or text[start - 2].isspace() or text[start - 1].isspace()
    return opens and text[end : end + 1] not in (".", "-", "@", ":")


def _is_whole_name(text: str, blanked: str, naming: Naming) -> bool:
    """False for a part of a web address, of somebody's handle, or of a word with letters that `fold` drops."""
    start, end, spelling = naming.start, naming.end, naming.spelling
    before, behind = text[start - 1 : start], text[end : end + 1]
    if before == "@" and not text[max(start - 2, 0) : start - 1].isalnum():
        handle = _HANDLE.match(text, start - 1, end + _MAX_WORD_CHARS)
        return handle is not None and handle[0][1 + end - start :].lower() in ("", ".com")
    if blanked[start] == "\0":
        # Walmart.com and booking.com are names; walmart.com and booking.com/deals are addresses.
        domain_end = end + len(".com") * (text[start].isupper() and text.startswith(".com", end))
        whole = "\0" not in blanked[start - 1 : start] + blanked[domain_end : domain_end + 1]
        return whole and text.endswith(".com", 0, domain_end)
    if any(letter.isalpha() and letter < _FIRST_CJK for letter in before + behind):
        return not spelling.text.isascii() and spelling.text.lower() in text[max(start - 2, 0) : end + 2].lower()
    return True
